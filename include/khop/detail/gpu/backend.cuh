// The whole GPU backend. Pipelines find its overloads through the type of their job.
#pragma once

#include "khop/detail/gpu/convert.cuh"
#include "khop/detail/gpu/count.cuh"
#include "khop/detail/gpu/expand.cuh"
#include "khop/detail/gpu/pin_registry.cuh"
#include "khop/detail/gpu/reduce.cuh"
#include "khop/detail/gpu/scatter.cuh"
#include "khop/detail/gpu/sort_edges.cuh"
