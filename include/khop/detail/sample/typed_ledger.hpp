// Where each part of a typed sample starts. One running sum over three tables of counts gives it
// all, so the host learns it with the batch's one wait.
#pragma once

#include "khop/detail/sample/typed_queries.hpp"

namespace khop::detail {

/// What a hop has left in the job's memory. One more entry has only the last `type_starts`.
template <class Offset>
struct hop_tables {
  const std::size_t* type_starts;  ///< before the hop
  const relation_part* parts = nullptr;
  const std::size_t* query_starts = nullptr;
  const Offset* colptr = nullptr;

  KHOP_HOST_DEVICE std::size_t first_edge(std::size_t relation) const {
    return as_size(colptr[query_starts[relation]]);
  }
};

/// The cells are the entries of colptr by hop and relation, the edges by relation and hop, and the
/// nodes by type and hop.
template <class Offset>
struct typed_ledger {
  const hop_tables<Offset>* tables;
  std::size_t hops;
  std::size_t relations;
  std::size_t types;
  std::size_t* starts;

  KHOP_HOST_DEVICE std::size_t edge_cells() const { return hops * relations; }
  KHOP_HOST_DEVICE std::size_t node_cells() const { return 2 * hops * relations; }
  std::size_t cells() const { return node_cells() + types * (hops + 1); }

  /// The count in a cell.
  KHOP_HOST_DEVICE std::size_t operator()(std::size_t cell) const {
    if (cell < edge_cells()) {
      const hop_tables<Offset>& hop = tables[cell / relations];
      return count_of_type(hop.type_starts, hop.parts[cell % relations].type) + 1;
    }
    if (cell < node_cells()) {
      const std::size_t relation = (cell - edge_cells()) / hops;
      const hop_tables<Offset>& hop = tables[(cell - edge_cells()) % hops];
      return hop.first_edge(relation + 1) - hop.first_edge(relation);
    }
    const std::size_t type = (cell - node_cells()) / (hops + 1),
                      h = (cell - node_cells()) % (hops + 1);
    return count_of_type(tables[h].type_starts, type) -
           count_of_type(h > 0 ? tables[h - 1].type_starts : nullptr, type);
  }
};

/// One relation's part of one hop.
template <class Offset>
struct placed_part {
  std::size_t position_shift;  ///< this and the next are modulo 2^64
  std::size_t id_shift;
  const Offset* colptr;
  std::size_t queries;
};

/// By hop and relation.
template <class Offset>
struct place_part {
  typed_ledger<Offset> ledger;
  placed_part<Offset>* out;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t h = i / ledger.relations, relation = i % ledger.relations;
    const hop_tables<Offset>& hop = ledger.tables[h];
    const std::size_t* const edge_starts = ledger.starts + ledger.edge_cells();
    const std::size_t* const queries = hop.query_starts + relation;
    out[i] = {edge_starts[relation * ledger.hops + h] - edge_starts[0] - hop.first_edge(relation),
              hop.parts[relation].first_edge, hop.colptr + queries[0], queries[1] - queries[0]};
  }
};

}  // namespace khop::detail
