#include <ATen/DLConvertor.h>

#include <khop/interop/dlpack.hpp>
#include <khop/interop/torch.hpp>

#undef CHECK  // glog's
#include "temporal/fixture.hpp"

using test::check_error;
using test::ids;
using test::values;

TEST_CASE("tensors and arrays share their memory, and keep it alive", "[interop]") {
  at::Tensor tensor = at::arange(6, at::kLong).reshape({3, 2});
  const void* const memory = tensor.data_ptr();
  auto in = khop::from_tensor<std::int64_t>(tensor);
  tensor.reset();
  CHECK((in.data() == memory && in.shape() == khop::shape(3, 2) && values(in) == test::iota(6)));
  auto through = khop::from_dlpack<std::int64_t>(at::toDLPack(khop::to_tensor(std::move(in))));
  CHECK((through.data() == memory && through.shape() == khop::shape(3, 2)));
  tensor = at::fromDLPack(khop::to_dlpack(std::move(through)));
  CHECK((tensor.data_ptr() == memory && tensor.equal(at::arange(6, at::kLong).reshape({3, 2}))));

  CHECK(khop::to_tensor(khop::array<float>({0, 4})).sizes() == at::IntArrayRef{0, 4});
  CHECK(static_cast<float>(
            khop::from_tensor<khop::bfloat16>(at::full({1}, 1.5, at::kBFloat16))[0]) == 1.5F);
  CHECK(khop::from_dlpack<khop::half>(at::toDLPack(at::ones({4, 1}, at::kHalf).t())).size() == 4);
  CHECK(khop::copy_to_tensor(std::vector{1, 2}).equal(at::arange(1, 3, at::kInt)));
}

TEST_CASE("a wrong type, device or stride is named", "[interop]") {
  const at::Tensor square = at::zeros({2, 2});
  check_error([&] { return khop::from_tensor<int>(square); }, "holds Float, but int32");
  check_error([&] { return khop::from_tensor<float, khop::place::device>(square); },
              "is on cpu, but device");
  check_error([&] { return khop::from_tensor<float>(square.t()); },
              "axis 1 of the tensor has the stride 2");
  check_error([&] { return khop::from_tensor<float>(square.to_sparse()); }, "sparse");
  DLManagedTensor* const turned = at::toDLPack(square.t());
  check_error([&] { return khop::from_dlpack<double>(turned); }, "holds float32, but float64");
  check_error([&] { return khop::from_dlpack<float, khop::place::device>(turned); },
              "device memory was asked for");
  check_error([&] { return khop::from_dlpack<float>(turned); }, "make it contiguous");
  turned->deleter(turned);
}

TEST_CASE("a device array goes through DLPack with its GPU's number", "[interop]") {
  std::int64_t never_read[2];
  DLManagedTensor* const managed = khop::to_dlpack(
      khop::detail::foreign_array<std::int64_t, khop::place::device>(never_read, 2, nullptr), 3);
  CHECK((managed->dl_tensor.device.device_type == kDLCUDA &&
         managed->dl_tensor.device.device_id == 3));
  const auto back = khop::from_dlpack<std::int64_t, khop::place::device>(managed);
  CHECK((back.data() == never_read && back.size() == 2));
}

TEST_CASE("a versioned tensor goes both ways, and a read-only one stays so", "[interop]") {
  DLManagedTensorVersioned* const managed = at::toDLPackVersioned(at::arange(3, at::kLong));
  const at::Tensor back = at::fromDLPackVersioned(
      khop::to_dlpack<DLManagedTensorVersioned>(khop::from_dlpack<std::int64_t>(managed)));
  CHECK(back.equal(at::arange(3, at::kLong)));

  DLManagedTensorVersioned* const locked = at::toDLPackVersioned(back);
  locked->flags |= DLPACK_FLAG_BITMASK_READ_ONLY;
  check_error([&] { return khop::from_dlpack<std::int64_t>(locked); }, "read-only");
  CHECK(values(khop::from_dlpack<const std::int64_t>(locked)) == test::iota(3));
}

TEST_CASE("a batch's tensors outlive the loader and the context", "[interop]") {
  at::Tensor x, src, dst;
  {
    khop::cpu ctx({.max_idle_bytes = 0});
    const khop::feature table(khop::from_tensor<float>(at::arange(4, at::kFloat)));
    const khop::loader loader(ctx, khop::from_tensor<int>(at::zeros({1}, at::kInt)),
                              khop::block_sampler(test::graph_for(ctx, test::star(3)), {-1}),
                              {{"x", table}}, {.features = {"x"}});
    for (auto& batch : loader.epoch(0)) {
      auto edges = khop::edge_index(ctx, batch.sample.blocks[0]);
      x = khop::to_tensor(batch.features.take<float>("x"));
      src = khop::to_tensor(std::move(edges.src)), dst = khop::to_tensor(std::move(edges.dst));
    }
  }
  CHECK(at::zeros({1, 1}).index_add(0, dst, x.index_select(0, src)).item<float>() == 6);
}

TEST_CASE("gradients pass through dedup, and embeddings through the cache", "[interop]") {
  khop::cpu ctx;
  const auto store = test::store_for(ctx, test::small_events);
  khop::temporal_context tc(ctx, store);
  auto block = khop::make_block<at::Tensor>(tc, {2, 1, 2}, {9, 9, 9});
  const at::Tensor output = at::ones({2}).requires_grad_();
  khop::dedup(block).run_hooks(output).sum().backward();
  CHECK(output.grad().equal(khop::copy_to_tensor(std::vector{2.F, 1.F})));

  tc.eval();
  khop::embedding_cache<decltype(tc), at::Tensor> kept;
  for (const ids& nodes : {ids{3, 1}, ids{1, 0, 3}}) {
    auto head = khop::make_block<at::Tensor>(tc, nodes, ids(nodes.size(), 9));
    const auto own = [](auto& self) { return khop::copy_to_tensor(self.dstnodes()); };
    CHECK(values(khop::from_tensor<int>(khop::cache(head, kept).apply(own, false))) == nodes);
  }
  CHECK(kept.hits() == 2);
}

TEST_CASE("pinned, managed and unsigned tensors are taken, and lanes are refused", "[interop]") {
  std::int64_t values[]{1, 2};
  const auto pinned = [&] {
    return khop::to_dlpack(
        khop::detail::foreign_array<std::int64_t, khop::place::pinned>(values, 2, nullptr));
  };
  CHECK(at::fromDLPack(pinned()).equal(at::arange(1, 3, at::kLong)));
  CHECK(
      khop::from_dlpack<std::int64_t, khop::place::pinned>(at::toDLPack(at::zeros({2}, at::kLong)))
          .size() == 2);
  DLManagedTensor* const managed = pinned();
  managed->dl_tensor.device.device_type = kDLCUDAManaged;
  managed->dl_tensor.dtype.lanes = 4;
  check_error([&] { return khop::from_dlpack<std::array<char, 8>>(managed); }, "4 lanes");
  managed->dl_tensor.dtype.lanes = 1;
  CHECK(khop::from_dlpack<std::int64_t, khop::place::device>(managed).data() == values);
  CHECK(khop::to_tensor(khop::from_tensor<std::uint32_t>(at::empty({2}, at::kUInt32)))
            .scalar_type() == at::kUInt32);
}
