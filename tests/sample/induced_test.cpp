#include "support/verify.hpp"

using test::at;
using test::ids;
using test::on_host;
using test::values;

namespace {

/// The src, dst and edge_ids that a scan of all edges gives for a batch's nodes.
template <class Batch>
std::vector<ids> induced_by_scan(const test::edges& all, const Batch& batch) {
  const auto key = [&](std::size_t owner, std::int64_t node) {
    return std::pair(batch.seed_of.empty() ? 0 : batch.seed_of[owner], node);
  };
  std::map<std::pair<int, std::int64_t>, std::int64_t> first;
  for (std::size_t i = 0; i < batch.nodes.size(); ++i) first.emplace(key(i, batch.nodes[i]), i);
  std::vector<ids> found(3);
  for (std::size_t i = 0; i < batch.nodes.size(); ++i) {
    if (at(first[key(i, batch.nodes[i])]) != i) continue;
    for (std::size_t e = 0; e < all.src.size(); ++e) {
      if (all.dst[e] != batch.nodes[i] || !first.contains(key(i, all.src[e]))) continue;
      found[0].push_back(first[key(i, all.src[e])]);
      found[1].push_back(static_cast<std::int64_t>(i));
      found[2].push_back(static_cast<std::int64_t>(e));
    }
  }
  return found;
}

template <class Batch>
std::vector<ids> edges_in(const Batch& batch) {
  return {values(batch.src), values(batch.dst), values(batch.edge_ids)};
}

}  // namespace

TEMPLATE_TEST_CASE("an induced subgraph has every edge between its nodes", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  for (const std::int64_t spread : {1, 4096}) {  // with 4096, the nodes share their low bits
    auto edges = test::random_edges(200, 9000, 1);
    for (auto* ends : {&edges.src, &edges.dst}) {
      for (std::int64_t& node : *ends) node *= spread;
    }
    edges.num_nodes *= spread;
    for (const std::size_t size : {0U, 1U, 90U}) {
      const ids nodes(edges.dst.data(), edges.dst.data() + size);
      const auto batch = test::same_everywhere(ctx, [&](auto& by) {
        return khop::induced_subgraph(by, test::graph_for(by, edges), nodes, {true});
      });
      CHECK((values(batch.nodes) == nodes && edges_in(batch) == induced_by_scan(edges, batch)));
    }
  }
  test::check_error(
      [&] { return khop::induced_subgraph(ctx, test::graph_for(ctx, test::star(2)), {3}); },
      "nodes[0] is 3");
}

TEMPLATE_TEST_CASE("disjoint trees are each a sample of their own, and are induced apart",
                   "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto edges = test::random_edges(100, 1500, 2);
  const ids seeds{5, 0, 5, 99, 1};
  const auto sample = [&](auto& by, const auto& graph) {
    return khop::sample_subgraph(by, graph, seeds, {4, 3},
                                 {.seed = 1, .edge_ids = true, .disjoint = true});
  };
  const auto trees =
      test::same_everywhere(ctx, [&](auto& by) { return sample(by, test::graph_for(by, edges)); });

  // They are one plain sample of a graph with a copy of every node and edge for each seed.
  test::edges copies{{}, {}, 500};
  for (std::int64_t copy = 0; copy < 500; copy += 100) {
    for (std::size_t e = 0; e < 1500; ++e)
      copies.src.push_back(copy + edges.src[e]), copies.dst.push_back(copy + edges.dst[e]);
  }
  auto plain = khop::to_host(ctx, trees);
  for (std::size_t i = 0; i < plain.nodes.size(); ++i) plain.nodes[i] += 100 * plain.seed_of[i];
  for (std::size_t e = 0; e < plain.num_edges(); ++e)
    plain.edge_ids[e] += 1500 * plain.seed_of[at(plain.dst[e])];
  CHECK(test::verifier(copies).subgraph(plain, {5, 100, 205, 399, 401}, {4, 3}).empty());

  const auto graph = test::graph_for(ctx, edges);
  const auto shadow = on_host(ctx, khop::induced_subgraph(ctx, graph, sample(ctx, graph), {true}));
  CHECK((shadow.nodes == trees.nodes && edges_in(shadow) == induced_by_scan(edges, trees)));
}

TEMPLATE_TEST_CASE("an enclosing subgraph lacks its pair's edges", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for(ctx, {{0, 1, 2, 2, 3, 0}, {1, 0, 0, 1, 2, 0}, 4});
  const khop::edge_lookup lookup(ctx, graph);
  for (int turn = 0; turn < 20; ++turn) {
    const auto one = on_host(ctx, khop::enclosing_subgraphs(ctx, graph, lookup, {0}, {1}, {1}));
    CHECK(values(one.nodes) == ids{0, 1, 2});
  }
  const auto batch = on_host(
      ctx, khop::enclosing_subgraphs(ctx, graph, lookup, {0, 2}, {1, 3}, {-1}, {.edge_ids = true}));
  CHECK(values(batch.nodes) == ids{0, 2, 1, 3, 2});
  CHECK(values(batch.seed_of) == ids{0, 1, 0, 1, 0});
  CHECK(edges_in(batch) == std::vector<ids>{{4, 0, 4}, {0, 0, 2}, {2, 5, 3}});
}

TEMPLATE_TEST_CASE("an enclosing subgraph does not depend on its batch", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto triangle = khop::make_csc<int>(ctx, ids{0, 1, 2}, ids{1, 2, 0}, {.add_reverse = true});
  const khop::edge_lookup lookup(ctx, triangle);
  for (const int fanout : {1, -1}) {
    const auto batch = on_host(ctx, khop::enclosing_subgraphs(ctx, triangle, lookup, {0, 1, 2},
                                                              {1, 2, 0}, {fanout, fanout}));
    CHECK(values(batch.nodes) == ids{0, 1, 2, 1, 2, 0, 2, 0, 1});
    CHECK(batch.num_edges() == 12);
  }
}

TEMPLATE_TEST_CASE("repeated nodes and walks induce each edge once", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for(ctx, {{0}, {1}, 3});
  const auto listed = on_host(ctx, khop::induced_subgraph(ctx, graph, ids{0, 1, 1, -1}));
  CHECK((values(listed.nodes) == ids{0, 1, 1} && values(listed.dst) == ids{1}));
  const auto walks = khop::random_walks(ctx, graph, {1, 1}, 2, {.against_edges = true});
  const auto walked = on_host(ctx, khop::induced_subgraph(ctx, graph, walks));
  CHECK((values(walked.nodes) == ids{1, 0} && walked.num_edges() == 1));
}
