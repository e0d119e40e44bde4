// The example on each page of the reference. A line that names a header starts one, and a line with
// a # starts a topic of the index. They are compiled, and not run.
#include <iostream>
#include <khop/interop/dlpack.hpp>
#include <khop/interop/mpi.hpp>
#include <khop/interop/torch.hpp>
#include <khop/interop/torch_cuda.cuh>
#include <khop/khop.hpp>
#include <vector>

// # Basics

// khop/khop.hpp
void first_batch() {
  khop::cpu ctx;
  const auto edges = khop::read_edge_list("edges.txt");
  const auto graph = khop::make_csc(ctx, edges.src, edges.dst, edges.num_nodes);
  const auto batch = khop::sample_blocks(ctx, graph, {0, 1, 2}, {15, 10});
  std::cout << batch.nodes.size() << " nodes, " << batch.num_edges() << " edges\n";
}

// khop/context.hpp
void repeatable(const khop::csc<>& graph) {
  khop::cpu ctx({.threads = 2, .seed = 42});
  const auto batch = khop::sample_blocks(ctx, graph, {0, 1}, {10, 5});  // the same in every run
  std::cout << ctx.usage().used_bytes << " bytes are in use\n";
}

// khop/array.hpp
khop::array<float> ones(std::size_t rows) {
  khop::array<float> table({rows, 16});
  for (float& value : table) value = 1;
  table.reshape({rows, 4, 4});
  return table;
}

// khop/shape.hpp
void shapes() {
  const khop::shape table{1000, 16};
  std::cout << table.elements() << khop::to_string(table.row().stacked(32));  // 16000(32, 16)
}

// khop/memory.hpp
auto from_my_kernel(khop::gpu& gpu, const khop::csc<>& graph, const int* ids, std::size_t count) {
  const khop::device_view<const int> seeds(ids, count);
  return khop::sample_blocks(gpu, graph, seeds, {15, 10});
}

// khop/dtype.hpp
void element_types(const khop::any_feature& x) {
  if (x.type() != khop::dtype_of<khop::half>) std::cout << khop::to_string(x.type());
  const float rounded = static_cast<float>(khop::half::from(0.1F));
}

// khop/concepts.hpp
template <khop::context Ctx, khop::untimed_graph Graph, khop::integer_range Seeds>
auto two_hops(Ctx& ctx, const Graph& graph, const Seeds& seeds) {
  return khop::sample_blocks(ctx, graph, seeds, {15, 10});
}

// khop/result.hpp
std::size_t bytes_of(const khop::block_batch<std::int32_t, std::int64_t>& batch) {
  std::size_t bytes = 0;
  khop::for_each_array(batch, [&](const auto& part) { bytes += part.size() * sizeof(part[0]); });
  return bytes;
}

// khop/error.hpp
void bad_seed(khop::cpu& ctx, const khop::csc<>& graph) {
  try {
    const auto hop = khop::sample_neighbors(ctx, graph, {0, -5}, 10);
  } catch (const khop::invalid_argument& mistake) {
    std::cerr << mistake.what() << '\n';  // names seeds[1]
  }
}

// khop/utilities.hpp
void lookups(khop::cpu& ctx) {
  const khop::id_map accounts(ctx, {9001, 17, 420});
  const auto positions = accounts.find(ctx, {420, 9001});  // 2, 0
  const auto wide = khop::cast<std::int64_t>(ctx, positions);
  const std::size_t budget = khop::parse_size("1.5 GB");
}

// khop/gpu.cuh
void on_my_stream(cudaStream_t stream, const khop::csc<>& graph) {
  khop::gpu gpu({.stream = stream, .seed = 42});
  const auto on_device = khop::to_device(gpu, graph);
  const auto batch = khop::sample_blocks(gpu, on_device, {0, 1, 2}, {15, 10});
}

// khop/devices.cuh
void place(const khop::csc<>& graph, khop::feature<float>& x) {
  if (khop::gpu_count() == 0) return;
  khop::gpu gpu;
  const auto on_device = khop::to_device(gpu, graph);
  khop::pin(gpu, x);  // stays in host memory
  const auto batch = khop::sample_blocks(gpu, on_device, {0, 1, 2}, {15, 10});
  const auto rows = x.read(gpu, batch.nodes);
}

// # Graphs

// khop/graph.hpp
void print_neighbors(const khop::csc<>& graph, std::size_t node) {
  for (auto at = graph.colptr()[node]; at < graph.colptr()[node + 1]; ++at)
    std::cout << graph.row()[at] << '\n';
}

// khop/build.hpp
void small_graphs(khop::cpu& ctx) {
  const std::vector<int> src{0, 1, 2}, dst{1, 2, 0}, times{30, 10, 20};
  const auto undirected = khop::make_csc(ctx, src, dst, 3, {.add_reverse = true});
  const auto history = khop::make_temporal_graph(ctx, src, dst, times, 3);
}

// khop/temporal_graph.hpp
void keep_last_hour(khop::cpu& ctx, khop::temporal_graph<>& history, std::int64_t now) {
  const auto edge_ids = history.append(ctx, {0, 1}, {2, 2}, {now, now});
  history.drop_before(ctx, now - 3600);
}

// khop/typed_builder.hpp
auto ratings(khop::cpu& ctx) {
  return khop::typed_builder<>()
      .add_nodes("user", 2)
      .add_nodes("movie", 3)
      .add_edges({"user", "rates", "movie"}, {0, 0, 1}, {0, 2, 2})
      .add_reverse("rates", "rated_by")
      .build(ctx);
}

// khop/typed_graph.hpp
void describe(const khop::typed_graph<khop::csc<>>& graph) {
  for (const khop::relation& each : graph.schema().relations)
    std::cout << each.name << " has " << graph.num_edges(each.name) << " edges\n";
}

// khop/edge_lookup.hpp
void hide_an_edge(khop::cpu& ctx, const khop::csc<>& graph, int u, int v) {
  const khop::edge_lookup lookup(ctx, graph);
  const auto rest = khop::without_edges(ctx, graph, lookup, {{u, v}, {v, u}});
  const auto batch = khop::sample_blocks(ctx, rest, {u, v}, {15, 10});
}

// # Sampling

// khop/sample.hpp
void three_layouts(khop::cpu& ctx, const khop::csc<>& graph, const std::vector<int>& seeds) {
  const auto hop = khop::sample_neighbors(ctx, graph, seeds, 10);
  const auto blocks = khop::sample_blocks(ctx, graph, seeds, {15, 10}, {.edge_ids = true});
  const auto trees = khop::sample_subgraph(ctx, graph, seeds, {15, 10}, {.disjoint = true});
}

// khop/samples.hpp
void print_layers(khop::cpu& ctx, const khop::csc<>& graph) {
  const auto batch = khop::sample_blocks(ctx, graph, {0, 1}, {15, 10});
  for (const auto& block : batch.outermost_first()) {
    for (std::size_t dst = 0; dst < block.num_dst(); ++dst) {
      for (auto at = block.colptr[dst]; at < block.colptr[dst + 1]; ++at)
        std::cout << batch.nodes[block.row[at]] << " -> " << batch.nodes[dst] << '\n';
    }
  }
}

// khop/typed_sample.hpp
void print_ratings(khop::cpu& ctx, const khop::typed_graph<khop::csc<>>& graph) {
  const auto batch = khop::sample_subgraph(ctx, graph, {{"movie", {0, 2}}}, {10, 5});
  const auto users = batch.nodes_of("user"), movies = batch.nodes_of("movie");
  const auto rates = batch.edges_of("rates");
  for (std::size_t i = 0; i < rates.src.size(); ++i)
    std::cout << users[rates.src[i]] << " rates " << movies[rates.dst[i]] << '\n';
}

// khop/seeds.hpp
auto two_types(khop::cpu& ctx, const khop::typed_graph<khop::csc<>>& graph,
               const std::vector<int>& users) {
  return khop::sample_blocks(ctx, graph, {{"user", users}, {"movie", {0, 2}}}, {10, 5});
}

// khop/hops.hpp
void rules_by_hop(khop::cpu& ctx, const khop::typed_graph<khop::csc<>>& graph) {
  const auto by_labor = khop::per_hop({15, 10}, khop::by<khop::labor>);
  const auto small = khop::sample_blocks(ctx, graph, {{"user", {0}}}, by_labor);
  const std::tuple mixed{khop::by_relation(10).with("rates", khop::labor(20)), 5};
  const auto batch = khop::sample_blocks(ctx, graph, {{"user", {0}}}, mixed);
}

// khop/rules.hpp
void built_in(khop::cpu& ctx, const khop::csc<>& graph, const std::vector<std::uint8_t>& is_train) {
  const auto repeats = khop::sample_neighbors(ctx, graph, {0, 1}, khop::uniform(10, true));
  const auto allowed = khop::sample_neighbors(ctx, graph, {0, 1}, khop::masked(is_train, 10));
  const auto shared = khop::sample_neighbors(ctx, graph, {0, 1}, khop::labor(10));
}

// khop/weights.hpp
void by_weight(khop::cpu& ctx, const khop::csc<>& graph, const std::vector<float>& of_each_edge) {
  const khop::weight_index weights(ctx, graph, of_each_edge);
  const auto hop = khop::sample_neighbors(ctx, graph, {0, 1}, khop::weighted(weights, 10));
  const auto batch = khop::sample_blocks(ctx, graph, {0, 1}, khop::per_hop({15, 10}, weights));
}

// khop/rule.hpp
struct one_edge {
  KHOP_HOST_DEVICE std::size_t bound() const { return 1; }
  template <class Node>
  KHOP_HOST_DEVICE khop::selection<std::size_t> plan(khop::column<Node> edges, khop::query) const {
    return {.count = edges.degree > 0 ? 1U : 0U, .state = edges.degree};
  }
  KHOP_HOST_DEVICE void pick(std::size_t degree, khop::generator& random, khop::picks& out) const {
    while (out.size() < out.wanted()) out.push(random.below(degree));
  }
};

auto one_each(khop::cpu& ctx, const khop::csc<>& graph) {
  return khop::sample_neighbors(ctx, graph, {0, 1}, one_edge());
}

// khop/induced.hpp
void induce(khop::cpu& ctx, const khop::csc<>& graph, const std::vector<int>& cluster) {
  const auto among = khop::induced_subgraph(ctx, graph, cluster);
  const khop::edge_lookup lookup(ctx, graph);
  const auto around_pairs = khop::enclosing_subgraphs(ctx, graph, lookup, {0, 1}, {2, 3}, {10, 5});
}

// khop/walks.hpp
void walk(khop::cpu& ctx, const khop::csc<>& undirected, const std::vector<int>& starts) {
  const auto walks = khop::random_walks(ctx, undirected, starts, 40, {.walks_per_start = 10});
  const auto top = khop::most_visited(ctx, walks, 5, {.walks_per_start = 10});
  const khop::edge_lookup lookup(ctx, undirected);
  const auto biased = khop::node2vec_walks(ctx, undirected, lookup, starts, 40, {.p = 0.5, .q = 2});
}

// khop/reindex.hpp
void local_ids(khop::cpu& ctx) {
  const auto hop = khop::reindex(ctx, {7, 9}, {9, 4, 4}, {2, 1});
  // hop.nodes is 7, 9, 4; hop.src is 1, 2, 2; hop.dst is 0, 0, 1
}

// khop/merge.hpp
auto both(khop::cpu& ctx, const khop::typed_graph<khop::csc<>>& graph) {
  const auto of_users = khop::sample_subgraph(ctx, graph, {{"user", {0, 1}}}, {10});
  const auto of_movies = khop::sample_subgraph(ctx, graph, {{"movie", {2}}}, {5});
  return khop::format_sample(ctx, khop::merge_samples(ctx, of_users, of_movies));
}

// # Link prediction

// khop/links.hpp
void link_batch(khop::cpu& ctx, const khop::link_index<khop::csc<>>& index,
                const std::vector<int>& src, const std::vector<int>& dst) {
  const auto batch = khop::sample_link_blocks(ctx, index, {src, dst}, {15, 10}, {.negatives = 5});
  std::cout << "the first negative is node " << batch.nodes[batch.neg_index[0]] << '\n';
}

// khop/link_index.hpp
auto index_for_training(khop::cpu& ctx, const khop::csc<>& graph, const std::vector<int>& test_src,
                        const std::vector<int>& test_dst) {
  return khop::link_index(ctx, graph, {.avoid_src = test_src, .avoid_dst = test_dst});
}

// khop/pairs.hpp
auto keep_parallel_edges(khop::cpu& ctx, const khop::link_index<khop::csc<>>& index) {
  const khop::node_pairs<> pairs{.src = {0, 1}, .dst = {2, 3}, .edge_ids = {5, 8}};
  return khop::sample_link_blocks(ctx, index, pairs, {10}, {.exclude = khop::exclusion::edge_id});
}

// khop/negatives.hpp
void unrated(khop::cpu& ctx, const std::vector<int>& users, const std::vector<int>& movies) {
  const khop::negative_sampler<> negatives(ctx, users, movies, {.num_src = 100, .num_dst = 500});
  const auto drawn = negatives.sample(ctx, {0, 1, 2}, 5);  // has the shape [3, 5]
}

// # Features

// khop/feature.hpp
void read_and_update(khop::cpu& ctx, std::vector<float>& values) {
  khop::feature x(values, {values.size() / 16, 16});  // borrows the vector
  const auto rows = x.read(ctx, {4, 0});              // has the shape [2, 16]
  x.update(ctx, rows, {1, 2});
}

// khop/feature_store.hpp
void by_name(khop::cpu& ctx, const khop::feature<float>& x, const khop::feature<float>& weights) {
  const khop::feature_store store{{"x", x}, {khop::edge_key("weight"), weights}};
  const auto of_nodes = store.read(ctx, {4, 0});
  const auto of_edges = store.read(ctx, {7}, khop::domain::edge);
}

// khop/row_set.hpp
khop::array<float> inputs(khop::cpu& ctx, const khop::feature_store& store) {
  auto rows = store.read(ctx, {4, 0});
  std::cout << "the first label is " << rows.get<std::int64_t>("y")[0] << '\n';
  return rows.take<float>("x");
}

// khop/narrow.hpp
auto rows_through_8_bits(khop::cpu& ctx, const khop::feature<float>& x) {
  const auto small = khop::narrow<khop::scaled8>(ctx, x);
  return small.read_as<float>(ctx, {0, 1});
}

// khop/reduce.hpp
auto first_layer_means(khop::cpu& ctx, const khop::csc<>& graph, const khop::feature<float>& x) {
  const auto batch = khop::sample_blocks(ctx, graph, {0, 1}, {15, 10});
  return khop::gather_reduce(ctx, x, batch.nodes, batch.blocks.back(), khop::reduction::mean);
}

// khop/cache.hpp
void cache_hubs(khop::cpu& ctx, const khop::csc<>& graph, const khop::feature<float>& x) {
  khop::cache_rows(ctx, x, "2GB", khop::out_degrees(ctx, graph));
  const auto rows = x.read(ctx, {4, 0});
  std::cout << khop::report_cache(x).hit_rate() << '\n';
}

// # The loader

// khop/loader.hpp
void train(khop::cpu& ctx, const khop::csc<>& graph, const khop::feature_store& store,
           const std::vector<int>& train_ids) {
  const khop::loader loader(ctx, train_ids, khop::block_sampler(graph, {15, 10}), store,
                            {.batch_size = 512, .features = {"x"}, .labels = {"y"}});
  for (int epoch = 0; epoch < 10; ++epoch) {
    for (auto& batch : loader.epoch(epoch)) {
      const auto x = batch.features.get<float>("x");  // a row for each of batch.sample.nodes
    }
  }
}

// khop/mini_batch.hpp
void one_of_four(khop::cpu& ctx, const khop::csc<>& graph, const std::vector<int>& seeds,
                 std::size_t rank) {
  const khop::loader_options options{.seed = 1, .drop_last = true, .rank = rank, .world_size = 4};
  const khop::loader loader(ctx, seeds, khop::subgraph_sampler(graph, {15, 10}), {}, options);
  for (auto& batch : loader.epoch(0)) std::cout << batch.index << ' ' << batch.num_seeds << '\n';
}

// khop/samplers.hpp
void shadow(khop::cpu& ctx, const khop::csc<>& graph, const std::vector<int>& seeds) {
  const khop::loader loader(ctx, seeds, khop::induced_sampler(graph, {10, 5}, {.disjoint = true}));
  for (auto& batch : loader.epoch(0)) std::cout << batch.sample.num_edges() << '\n';
}

// # Temporal models

// khop/temporal_store.hpp
void new_event(khop::cpu& ctx, const khop::temporal_graph<>& history,
               const khop::feature<float>& amounts) {
  khop::temporal_store store(history, {{khop::edge_key("amount"), amounts}});
  const khop::feature amount(std::vector{9.5F});
  store.append(ctx, {0}, {1}, {1000}, {.rows = {{khop::edge_key("amount"), amount}}});
}

// khop/node_memory.hpp
void remember(khop::cpu& ctx) {
  khop::node_memory<> memory(ctx, 100, 2);
  memory.update(ctx, {7}, {0.5F, 0.25F}, {1000});
  khop::mailbox<> mailbox(ctx, 100, 10, 2);
  mailbox.store(ctx, {7}, {1.0F, 2.0F}, {1000});
}

// khop/temporal_context.hpp
void infer(khop::cpu& ctx, const khop::temporal_store<khop::temporal_graph<>>& store) {
  khop::temporal_context tc(ctx, store);
  tc.eval();
  auto head = khop::make_block(tc, {0, 1}, {1000, 1000});
  head.dstdata().set("h", head.dstfeat("x"));
}

// khop/temporal_block.hpp
void two_layers(khop::cpu& ctx, const khop::temporal_store<khop::temporal_graph<>>& store) {
  khop::temporal_context tc(ctx, store);
  auto head = khop::make_block(tc, {0, 1}, {1000, 1000});
  auto& tail = head.sample(10).next_block().sample(khop::uniform(5));
  const auto x = tail.srcfeat("x");
  const auto ages = tail.time_deltas();
}

// khop/temporal_ops.hpp
auto mean_of_means(khop::cpu& ctx, const khop::temporal_store<khop::temporal_graph<>>& store) {
  khop::temporal_context tc(ctx, store);
  auto head = khop::make_block(tc, {0, 1}, {1000, 1000});
  auto& tail = khop::dedup(head.sample(10).next_block()).sample(10);
  tail.srcdata().set("h", tail.srcfeat("x"));
  return khop::aggregate(head, [](auto& block) {
    return khop::edge_reduce(block, block.srcdata()["h"], khop::reduction::mean);
  });
}

// khop/embedding_cache.hpp
void serve(khop::cpu& ctx, const khop::temporal_store<khop::temporal_graph<>>& store) {
  khop::temporal_context tc(ctx, store);
  khop::embedding_cache<decltype(tc)> embeddings(100'000);
  tc.eval();
  for (int request = 0; request < 2; ++request) {  // the second finds both rows
    auto head = khop::make_block(tc, {0, 1}, {1000, 1000});
    khop::cache(head, embeddings).sample(10);
    const auto h = head.apply([](auto& block) { return khop::edge_reduce(block, block.efeat()); });
  }
}

// khop/events.hpp
void replay(khop::cpu& ctx, const khop::edge_list<>& log) {
  const khop::event_stream events(ctx, log.src, log.dst, log.times, log.num_nodes);
  const auto training = events.slice(0, events.size() * 7 / 10);
  for (const auto& batch : training.epoch(0))
    std::cout << batch.src[0] << " met " << batch.dst[0] << ", and not " << batch.neg[0] << '\n';
}

// # Files

// khop/edge_list.hpp
void read_text(khop::cpu& ctx) {
  const auto trades = khop::read_edge_list("trades.csv", {.weight = "amount", .time = "when"});
  const auto graph = khop::make_csc(ctx, trades.src, trades.dst, trades.num_nodes);
  const auto splits =
      khop::read_edge_lists({"train.tsv", "test.tsv"}, {.ids = khop::node_ids::mapped});
}

// khop/files.hpp
void save_and_map(khop::cpu& ctx, const khop::csc<>& graph, const khop::feature<float>& x) {
  khop::save_csc("graph", graph);
  khop::save_feature("x.npy", x);
  const auto mapped = khop::map_csc(ctx, "graph");
  const auto opened = khop::open_feature<float>("x.npy");
}

// khop/npy.hpp
void with_numpy() {
  khop::save_npy("x.npy", std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3});
  const auto loaded = khop::load_npy<float>("x.npy");
  const khop::feature x(khop::map_npy<float>("x.npy"));
}

// khop/file_options.hpp
khop::any_feature load_if_small(const char* path) {
  const khop::npy_header header = khop::read_npy_header(path);
  const bool small = header.shape.elements() * header.type.size < khop::parse_size("1GB");
  return khop::open_feature(path, small ? khop::access::load : khop::access::map, {.threads = 4});
}

// # Other libraries

// khop/interop/torch.hpp
at::Tensor gather(khop::cpu& ctx, const khop::feature<float>& x, const at::Tensor& ids) {
  return khop::to_tensor(x.read(ctx, khop::from_tensor<std::int64_t>(ids)));
}

// khop/interop/torch_cuda.cuh
at::Tensor gather_on_gpu(const khop::feature<float>& pinned, const at::Tensor& ids) {
  khop::gpu gpu(khop::with_torch());
  const auto on_device = khop::from_tensor<std::int64_t, khop::place::device>(ids);
  return khop::to_tensor(pinned.read(gpu, on_device));
}

// khop/interop/dlpack.hpp
DLManagedTensor* gather(khop::cpu& ctx, const khop::feature<float>& x, DLManagedTensor* ids) {
  return khop::to_dlpack(x.read(ctx, khop::from_dlpack<std::int64_t>(ids)));
}

// # Several machines

// khop/interop/mpi.hpp
void on_every_rank(khop::cpu& ctx, const std::vector<int>& my_seeds) {
  const auto book = khop::partition_book::by_edges(khop::mpi_group(), "graph");
  const khop::partitioned_graph graph(ctx, book, "graph");
  const khop::partitioned_feature<float> x(book, "x.npy");
  const auto batch = khop::sample_blocks(ctx, graph, my_seeds, {15, 10});
  const auto rows = x.read(ctx, batch.nodes);
}

// khop/interop/mpi/group.hpp
void report(MPI_Comm trainers) {
  const khop::mpi_group ranks(trainers);
  std::cout << "rank " << ranks.rank() << " has sent " << ranks.traffic().bytes << " bytes\n";
}

// khop/interop/mpi/book.hpp
void from_metis(const khop::mpi_group& ranks) {
  const auto book = khop::partition_book::by_owners(ranks, khop::load_npy<int>("parts.npy"));
  std::cout << "node 7 is on rank " << book.owner(7) << '\n';
}

// khop/interop/mpi/graph.hpp
auto weighted_hop(khop::cpu& ctx, const khop::partition_book& book, const std::vector<int>& seeds) {
  const khop::partitioned_graph graph(ctx, book, "graph");
  const auto weights = graph.load_weights(ctx, "weights.npy");
  return khop::sample_neighbors(ctx, graph, seeds, khop::weighted(weights, 10));
}

// khop/interop/mpi/feature.hpp
auto cached_rows(khop::cpu& ctx, const khop::partition_book& book, const std::vector<int>& scores) {
  const khop::partitioned_feature<float> x(book, "x.npy");
  khop::cache_rows(ctx, x, "1GB", scores);
  return x.read(ctx, {4, 0});
}

// khop/interop/mpi/loader.hpp
void train_together(khop::cpu& ctx, const khop::partitioned_graph<>& graph,
                    const khop::partitioned_feature<float>& x, const std::vector<int>& all_seeds) {
  const auto loader = khop::partitioned_loader(graph.book().group(), ctx, all_seeds,
                                               khop::block_sampler(graph, {15, 10}), {{"x", x}},
                                               {.features = {"x"}});
  for (auto& batch : loader.epoch(0)) std::cout << batch.sample.nodes.size() << '\n';
}
