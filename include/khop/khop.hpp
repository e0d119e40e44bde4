// Includes all of khop but the adapters in `khop/interop/`. Under nvcc that includes khop::gpu.
#pragma once

#include <version>

#if __cplusplus < 202302L || _GLIBCXX_RELEASE < 16
#error "khop needs GCC 16 and -std=c++23"
#elif defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1305
#error "khop needs nvcc 13.5"
#else

#include "khop/array.hpp"
#include "khop/build.hpp"
#include "khop/cache.hpp"
#include "khop/concepts.hpp"
#include "khop/context.hpp"
#include "khop/detail/usage.hpp"
#include "khop/dtype.hpp"
#include "khop/edge_list.hpp"
#include "khop/edge_lookup.hpp"
#include "khop/embedding_cache.hpp"
#include "khop/error.hpp"
#include "khop/events.hpp"
#include "khop/feature.hpp"
#include "khop/feature_store.hpp"
#include "khop/file_options.hpp"
#include "khop/files.hpp"
#include "khop/graph.hpp"
#include "khop/hops.hpp"
#include "khop/induced.hpp"
#include "khop/link_index.hpp"
#include "khop/links.hpp"
#include "khop/loader.hpp"
#include "khop/memory.hpp"
#include "khop/merge.hpp"
#include "khop/mini_batch.hpp"
#include "khop/narrow.hpp"
#include "khop/negatives.hpp"
#include "khop/node_memory.hpp"
#include "khop/npy.hpp"
#include "khop/pairs.hpp"
#include "khop/reduce.hpp"
#include "khop/reindex.hpp"
#include "khop/result.hpp"
#include "khop/row_set.hpp"
#include "khop/rule.hpp"
#include "khop/rules.hpp"
#include "khop/sample.hpp"
#include "khop/samplers.hpp"
#include "khop/samples.hpp"
#include "khop/seeds.hpp"
#include "khop/shape.hpp"
#include "khop/temporal_block.hpp"
#include "khop/temporal_context.hpp"
#include "khop/temporal_graph.hpp"
#include "khop/temporal_ops.hpp"
#include "khop/temporal_store.hpp"
#include "khop/typed_builder.hpp"
#include "khop/typed_graph.hpp"
#include "khop/typed_sample.hpp"
#include "khop/utilities.hpp"
#include "khop/walks.hpp"
#include "khop/weights.hpp"

#ifdef __CUDACC__
#include "khop/devices.cuh"
#endif

#endif
