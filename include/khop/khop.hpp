// khop: GNN sampling primitives. Everything that needs no further dependency; under nvcc, khop::gpu
// too.
#pragma once

#include <version>

#if __cplusplus < 202302L || _GLIBCXX_RELEASE < 16
#error "khop needs GCC 16 and -std=c++23"
#elif defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1305
#error "khop needs nvcc 13.5"
#else

#include "khop/core/array_ops.hpp"
#include "khop/core/id_map.hpp"
#include "khop/feature/cache.hpp"
#include "khop/feature/feature.hpp"
#include "khop/feature/files.hpp"
#include "khop/feature/reduce.hpp"
#include "khop/feature/store.hpp"
#include "khop/gpu/options.hpp"
#include "khop/graph/borrow.hpp"
#include "khop/graph/build.hpp"
#include "khop/graph/degrees.hpp"
#include "khop/graph/files.hpp"
#include "khop/graph/temporal_build.hpp"
#include "khop/graph/temporal_files.hpp"
#include "khop/graph/temporal_refresh.hpp"
#include "khop/graph/typed.hpp"
#include "khop/graph/typed_builder.hpp"
#include "khop/io/edge_list.hpp"
#include "khop/io/npy.hpp"
#include "khop/io/shared.hpp"
#include "khop/loader/loader.hpp"
#include "khop/sample/blocks.hpp"
#include "khop/sample/edge_index.hpp"
#include "khop/sample/enclosing.hpp"
#include "khop/sample/induced.hpp"
#include "khop/sample/labor.hpp"
#include "khop/sample/links.hpp"
#include "khop/sample/masked.hpp"
#include "khop/sample/neighbors.hpp"
#include "khop/sample/reindex.hpp"
#include "khop/sample/subgraph.hpp"
#include "khop/sample/temporal.hpp"
#include "khop/sample/typed.hpp"
#include "khop/sample/typed_merge.hpp"
#include "khop/sample/visits.hpp"
#include "khop/sample/walks.hpp"
#include "khop/sample/weighted.hpp"
#include "khop/temporal/cache.hpp"
#include "khop/temporal/chain.hpp"
#include "khop/temporal/edge_ops.hpp"
#include "khop/temporal/events.hpp"
#include "khop/temporal/files.hpp"
#include "khop/temporal/row_ops.hpp"
#include "khop/usage.hpp"

#ifdef __CUDACC__
#include "khop/gpu/backend.cuh"
#endif

#endif
