// The whole CPU backend.
#pragma once

#include "khop/cpu/context.hpp"
#include "khop/cpu/expand.hpp"
#include "khop/cpu/gather.hpp"
#include "khop/cpu/group.hpp"
#include "khop/cpu/job.hpp"
#include "khop/cpu/page_in.hpp"
#include "khop/cpu/reduce.hpp"
#include "khop/cpu/relabeler.hpp"
#include "khop/cpu/scatter.hpp"
#include "khop/cpu/sort.hpp"
#include "khop/cpu/sort_edges.hpp"
