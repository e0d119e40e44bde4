// khop as a contender. This is also built against the baseline's headers, so it may use only calls
// that both versions have.
#include "cases.cuh"

namespace {

struct khop_contender {
  khop::gpu gpu{{.seed = 1}};

  template <class Table>
  Table place(Table table, bool on_device) {
    if (on_device) return khop::to_device(gpu, table);
    khop::pin(gpu, table);
    return table;
  }

  khop::feature<float> make_table(std::size_t rows, bool on_device) {
    khop::array<float> values({rows, cards::width});
    cards::fill(values.data(), rows);
    return place(khop::feature(std::move(values)), on_device);
  }

  khop::feature<khop::half> make_cached_table(const khop::csc<>& graph) {
    khop::array<khop::half> values({graph.num_nodes(), cards::width});
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = khop::half::from(cards::value_at(i));
    auto table = place(khop::feature(std::move(values)), false);
    constexpr std::size_t index_bytes = 16;
    const std::size_t budget =
        graph.num_nodes() / 4 * (cards::width * sizeof(khop::half) + index_bytes);
    khop::cache_rows(gpu, table, budget, khop::out_degrees(gpu, graph));
    std::printf("cached %zu of %zu rows\n", khop::report_cache(table).rows, graph.num_nodes());
    return table;
  }

  auto sample(const khop::csc<>& graph, cards::ids seeds) {
    return khop::sample_blocks(gpu, graph, seeds, {15, 10, 5});
  }

  auto gather(const khop::feature<float>& table, cards::ids ids) { return table.read(gpu, ids); }

  auto gather(const khop::feature<khop::half>& table, cards::ids ids) {
    return table.read_as_float(gpu, ids);
  }
};

}  // namespace

int main(int argc, char** argv) { return cards::compare<khop_contender>(argc, argv); }
