// RAPIDS WholeGraph as a contender, through its C API. Without its headers this file is empty, and
// they are named in quotes so that .ci/tidy leaves them inside the condition.
#if __has_include("wholememory/wholememory.h")
#include <bit>
#include <map>

#include "cases.cuh"
#include "wholememory/graph_op.h"
#include "wholememory/wholegraph_op.h"
#include "wholememory/wholememory_op.h"

namespace {

void check(wholememory_error_code_t status) {
  if (status != WHOLEMEMORY_SUCCESS)
    throw std::runtime_error("WholeGraph returned error " + std::to_string(status));
}

/// What WholeGraph calls a memory context. Freed memory is kept for reuse, as PyTorch would keep
/// it, so a warm call never waits for cudaMalloc. Reuse is safe because there is one stream.
struct buffer {
  std::shared_ptr<void> memory;
  std::size_t length = 0;

  void* allocate(wholememory_tensor_description_t shape, bool on_device = true) {
    static std::map<std::pair<bool, std::size_t>, std::vector<std::shared_ptr<void>>> pools;
    const auto needed = static_cast<std::size_t>(wholememory_get_memory_size_from_tensor(&shape));
    const std::size_t bytes = std::bit_ceil(needed);
    auto& pool = pools[{on_device, bytes}];
    const auto idle = std::ranges::find(pool, 1, &std::shared_ptr<void>::use_count);
    memory = idle != pool.end() ? *idle : pool.emplace_back(cards::allocate(bytes, on_device));
    length = static_cast<std::size_t>(shape.sizes[0]);
    return memory.get();
  }

  const std::int32_t* data() const { return static_cast<const std::int32_t*>(memory.get()); }
  std::size_t size() const { return length; }
};

void* allocate_in(wholememory_tensor_description_t* shape,
                  wholememory_memory_allocation_type_t kind, void* context, void* /*global*/) {
  return static_cast<buffer*>(context)->allocate(*shape, kind == WHOLEMEMORY_MA_DEVICE);
}

void free_in(void* context, void* /*global*/) { *static_cast<buffer*>(context) = {}; }

wholememory_env_func_t allocator{
    {[](void** context, void*) { *context = new buffer; },
     [](void* context, void*) { delete static_cast<buffer*>(context); }, allocate_in, free_in,
     nullptr},
    {allocate_in, free_in, nullptr}};

/// A vector, or a matrix if it has columns.
wholememory_tensor_description_t shape_of(wholememory_dtype_t type, std::size_t rows,
                                          std::size_t columns = 0) {
  wholememory_tensor_description_t shape;
  wholememory_initialize_tensor_desc(&shape);
  shape.dtype = type;
  shape.dim = columns == 0 ? 1 : 2;
  shape.sizes[0] = static_cast<std::int64_t>(rows);
  shape.strides[0] = shape.sizes[1] = std::max<std::int64_t>(static_cast<std::int64_t>(columns), 1);
  shape.strides[1] = 1;
  return shape;
}

struct tensor {
  std::shared_ptr<void> memory;  ///< null if it is borrowed, or WholeGraph's own
  std::shared_ptr<wholememory_tensor_> handle;

  operator wholememory_tensor_t() const { return handle.get(); }
  const void* data() const { return wholememory_tensor_get_data_pointer(*this); }
};

tensor wrap(const void* data, wholememory_tensor_description_t shape,
            std::shared_ptr<void> owner = {}) {
  wholememory_tensor_t made = nullptr;
  check(wholememory_make_tensor_from_pointer(&made, const_cast<void*>(data), &shape));
  return {std::move(owner), {made, wholememory_destroy_tensor}};
}

tensor wrap(const auto& ids) { return wrap(ids.data(), shape_of(WHOLEMEMORY_DT_INT, ids.size())); }

tensor own(const std::shared_ptr<void>& memory, wholememory_tensor_description_t shape) {
  return wrap(memory.get(), shape, memory);
}

tensor pooled(wholememory_tensor_description_t shape) {
  buffer made;
  made.allocate(shape);
  return own(made.memory, shape);
}

class wholegraph_contender {
 public:
  struct graph {
    tensor offsets, neighbors;
  };

  /// As much as khop's blocks hold: the nodes, and each hop's offsets and local ids.
  struct blocks {
    buffer nodes;
    std::vector<tensor> hops;
  };

  wholegraph_contender() { check(wholememory_init(0, LEVEL_WARN)); }
  ~wholegraph_contender() { wholememory_finalize(); }

  static graph place(const khop::csc<>& from, bool on_device) {
    return {own(cards::copy_of(from.colptr(), on_device),
                shape_of(WHOLEMEMORY_DT_INT64, from.colptr().size())),
            own(cards::copy_of(from.row(), on_device),
                shape_of(WHOLEMEMORY_DT_INT, from.row().size()))};
  }

  /// A gather sorts its ids only if the table is in host memory that WholeGraph itself allocated,
  /// and that takes a communicator.
  tensor make_table(std::size_t rows, bool on_device) {
    auto shape = shape_of(WHOLEMEMORY_DT_FLOAT, rows, cards::width);
    if (on_device) {
      std::vector<float> values(rows * cards::width);
      cards::fill(values.data(), rows);
      return own(cards::copy_of(values, true), shape);
    }
    if (communicator_ == nullptr) {
      wholememory_unique_id_t id;
      check(wholememory_create_unique_id(&id));
      check(wholememory_create_communicator(&communicator_, id, 0, 1));
    }
    wholememory_tensor_t made = nullptr;
    check(wholememory_create_tensor(&made, &shape, communicator_, WHOLEMEMORY_MT_CONTINUOUS,
                                    WHOLEMEMORY_ML_HOST));
    cards::fill(static_cast<float*>(wholememory_tensor_get_data_pointer(made)), rows);
    return {nullptr, {made, wholememory_destroy_tensor}};
  }

  blocks sample(const graph& from, cards::ids seeds) {
    blocks batch;
    for (const int fanout : {15, 10, 5}) {
      const tensor targets = wrap(seeds);
      const tensor offsets = pooled(shape_of(WHOLEMEMORY_DT_INT, seeds.size() + 1));
      buffer neighbors;
      check(wholegraph_csr_unweighted_sample_without_replacement(
          from.offsets, from.neighbors, targets, fanout, offsets, &neighbors, nullptr, nullptr,
          random_(), &allocator, nullptr));
      const tensor local_ids = pooled(shape_of(WHOLEMEMORY_DT_INT, neighbors.size()));
      buffer nodes;
      check(graph_append_unique(targets, wrap(neighbors), &nodes, local_ids, &allocator, nullptr));
      batch.nodes = std::move(nodes);
      batch.hops.insert(batch.hops.end(), {offsets, local_ids});
      seeds = cards::ids(batch.nodes.data(), batch.nodes.size());
    }
    return batch;  // graph_append_unique has waited
  }

  static tensor gather(const tensor& table, cards::ids ids) {
    tensor rows = pooled(shape_of(WHOLEMEMORY_DT_FLOAT, ids.size(), cards::width));
    check(wholememory_gather(table, wrap(ids), rows, &allocator, nullptr));
    cards::wait();
    return rows;
  }

 private:
  wholememory_comm_t communicator_ = nullptr;
  std::mt19937_64 random_{1};
};

}  // namespace

int main(int argc, char** argv) { return cards::compare<wholegraph_contender>(argc, argv); }
#endif
