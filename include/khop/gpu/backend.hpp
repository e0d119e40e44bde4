// The whole GPU backend but its driver, which is in cuda.cuh. Any C++20 compiler can read this.
#pragma once

#include "khop/gpu/context.hpp"
#include "khop/gpu/count.hpp"
#include "khop/gpu/expand.hpp"
#include "khop/gpu/gather.hpp"
#include "khop/gpu/job.hpp"
#include "khop/gpu/reduce.hpp"
#include "khop/gpu/relabeler.hpp"
#include "khop/gpu/sort_edges.hpp"
#include "khop/gpu/transfer.hpp"
