// Sampling a partitioned graph. A hop sends each query to its node's owner, with the stream that it
// would draw from at home. The owner runs the ordinary hop on its part, and the answers are put
// back in the order of the queries, so the pipelines above give the bytes of a single process.
#pragma once

#include <typeinfo>

#include "khop/detail/sample/expand.hpp"
#include "khop/detail/sample/holes.hpp"
#include "khop/interop/mpi/book.hpp"

namespace khop::detail {

template <class Time>
struct sent_query {
  std::size_t column;
  std::uint64_t stream;
  [[no_unique_address]] Time time;
};

template <class Time>
struct received_queries {
  const sent_query<Time>* queries;
  bounded_size size;

  auto operator[](std::size_t row) const {
    if constexpr (time_type<Time>) {
      return timed_query<Time>{{queries[row].column, row}, queries[row].time};
    } else {
      return query{queries[row].column, row};
    }
  }
  std::uint64_t stream(std::size_t row) const { return queries[row].stream; }
};

template <class Graph, class View, class Rule>
class remote_hop {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  using time = Graph::time_type;
  using hop = expansion<View, place::host>;

 public:
  remote_hop(cpu_job& job, const Graph& graph, const View& own, const Rule& rule,
             hop_request request)
      : job_(job),
        graph_(graph),
        ranks_(graph.book().group().channel()),
        own_(own),
        rule_(rule),
        request_(request) {}

  template <class Queries>
  hop run(const Queries& queries) {
    const partition_book& book = graph_.book();
    const routing route(job_, book, queries.size.get(),
                        [&](std::size_t i) { return queries[i].node; });
    auto asked = job_.allocate<sent_query<time>>(route.members.size());
    job_.for_each(
        asked.size(),
        [&](std::size_t i) {
          const std::size_t row = route.members[i];
          asked[i] = {book.local(queries[row].node), queries.stream(row), {}};
          if constexpr (timed<Graph>) asked[i].time = queries[row].time;
        },
        4);
    const auto asking = ranks_.greet(route.starts, signature(), request_.key);
    const auto received = ranks_.exchange(job_, asked.data(), route.starts, asking.starts);

    rank_starts sent_edges{0};
    const hop answers = answer(received, asking, sent_edges);
    const rank_starts edges = ranks_.greet(sent_edges, signature_of("answers")).starts;
    hop got{ranks_.exchange(job_, answers.colptr.data(), asking.starts, route.starts),
            ranks_.exchange(job_, answers.row.data(), sent_edges, edges),
            {},
            {},
            edges.back()};
    if (request_.edge_ids)
      got.edge_ids = ranks_.exchange(job_, answers.edge_ids.data(), sent_edges, edges);
    if (request_.times) got.times = ranks_.exchange(job_, answers.times.data(), sent_edges, edges);
    return in_order(got, route.members);
  }

 private:
  std::uint64_t signature() const {
    std::uint64_t digest = signature_of(typeid(Rule).name(), rule_.bound(),
                                        request_.edge_ids + 2 * request_.times, graph_.serial());
    if constexpr (requires { rule_.replace(); })
      digest = signature_of("", digest, int{rule_.replace()});
    if constexpr (timed<Graph>)
      digest = signature_of("", digest, own_.bound.window,
                            own_.bound.inclusive + 2 * own_.bound.windowed);
    return digest;
  }

  /// Each rank's queries, under its own key. In the result `colptr` holds counts.
  hop answer(const array<sent_query<time>>& queries, const channel::greeting& asking,
             rank_starts& edges) {
    list<hop> parts;
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      const received_queries<time> theirs{queries.data() + asking.starts[rank],
                                          asking.starts[rank + 1] - asking.starts[rank]};
      parts.push_back(expand_view(job_, own_, theirs, rule_,
                                  {asking.extras[rank], request_.edge_ids, request_.times}));
      edges.push_back(edges.back() + parts.back().row.size());
    }
    hop all = hop::allocate(job_, queries.size(), edges.back(), request_);
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      const hop& part = parts[rank];
      const std::size_t first = asking.starts[rank], rows = part.colptr.size() - 1;
      job_.for_each(rows, column_length<offset>{part.colptr.data(), all.colptr.data() + first});
      job_.copy(all.row.data() + edges[rank], bytes_of(part.row));
      if (request_.times) job_.copy(all.times.data() + edges[rank], bytes_of(part.times));
      job_.for_each_edge(
          part.colptr.data(), rows, part.edge_ids.size(),
          [&, out = all.edge_ids.data(), at = edges[rank]](std::size_t row, std::size_t edge) {
            out[at + edge] = graph_.global_id(queries[first + row].column, part.edge_ids[edge]);
          });
    }
    return all;
  }

  /// `got` has the counts and edges of the queries members[0], members[1], ...
  hop in_order(const hop& got, const array<std::size_t>& members) {
    check_sample_size<offset>(got.row.size());
    auto runs = job_.allocate<stored_run>(members.size());
    for (std::size_t i = 0, first = 0; i < members.size(); first += as_size(got.colptr[i++]))
      runs[members[i]] = {first, as_size(got.colptr[i])};
    hop out = hop::allocate(job_, runs.size(), got.row.size(), request_);
    out.colptr[0] = 0;
    for (std::size_t i = 0; i < runs.size(); ++i)
      out.colptr[i + 1] = out.colptr[i] + static_cast<offset>(runs[i].count);
    const auto reorder = [&](const auto& from, auto& to) {
      job_.for_ranges(
          from.empty() ? 0 : runs.size(),
          [&](std::size_t begin, std::size_t end) {
            fetch_columns(from.data(), runs.view().subview(begin, end - begin),
                          to.data() + out.colptr[begin]);
          },
          8);
    };
    reorder(got.row, out.row), reorder(got.edge_ids, out.edge_ids), reorder(got.times, out.times);
    return out;
  }

  struct stored_run {
    std::size_t first;
    std::size_t count;
  };

  cpu_job& job_;
  const Graph& graph_;
  channel& ranks_;
  View own_;
  Rule rule_;
  hop_request request_;
};

template <partitioned Graph, class Queries, class Rule>
auto expand(cpu_job& job, const Graph& graph, const Queries& queries, const Rule& rule,
            hop_request request, cpu_relabeler<typename Graph::node_type>* labels = nullptr) {
  static_assert(!std::is_same_v<Rule, masked>,
                "a part has edge ids of its own: load the mask with load_weights");
  check_rule(rule, job, graph.local().facts());
  const auto own = view_of(job, graph.local(), queries);
  if (graph.book().group().size() == 1) {
    auto hop = expand_view(job, own, queries, rule, request, labels);
    job.for_each_edge(hop.colptr.data(), queries.size, hop.edge_ids.size(),
                      [&](std::size_t row, std::size_t edge) {
                        hop.edge_ids[edge] = graph.global_id(queries[row].node, hop.edge_ids[edge]);
                      });
    return hop;
  }
  auto hop = remote_hop(job, graph, own, rule, request).run(queries);
  if (labels != nullptr) relabel(job, *labels, hop.row.data(), hop.edges);
  return hop;
}

}  // namespace khop::detail
