// Reads one of compare_pandas.py's files, and prints the rows, the peak memory's growth, and
// the seconds of wall time and of CPU time.
#include <cstdio>
#include <ctime>
#include <string_view>

#include <khop/edge_list.hpp>

#include "../support/measure.hpp"

namespace {

double peak_kib() { return bench::process_figure("status", "VmHWM:"); }

khop::edge_list_options options_for(std::string_view form) {
  if (form == "events") return {.weight = "weight", .time = "time"};
  if (form == "dates") return {.time = "time"};
  if (form == "sparse" || form == "names") return {.ids = khop::node_ids::mapped};
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::fputs("usage: read_once FORM FILE\n", stderr), 2;
  const double before = peak_kib();
  khop::edge_list<> edges;
  const std::clock_t start = std::clock();
  const double taken =
      bench::seconds([&] { edges = khop::read_edge_list(argv[2], options_for(argv[1])); });
  const double busy = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::printf("%zu %.0f %f %f\n", edges.src.size(), peak_kib() - before, taken, busy);
}
