// The whole GPU backend. Pipelines find its overloads through the type of their job.
#pragma once

#include "khop/gpu/context.cuh"
#include "khop/gpu/count.cuh"
#include "khop/gpu/devices.cuh"
#include "khop/gpu/expand.cuh"
#include "khop/gpu/gather.cuh"
#include "khop/gpu/job.cuh"
#include "khop/gpu/reduce.cuh"
#include "khop/gpu/relabeler.cuh"
#include "khop/gpu/sort_edges.cuh"
#include "khop/gpu/transfer.cuh"
