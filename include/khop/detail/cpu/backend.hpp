// The whole CPU backend.
#pragma once

#include "khop/detail/cpu/convert.hpp"
#include "khop/detail/cpu/floyd_lanes.hpp"
#include "khop/detail/cpu/group.hpp"
#include "khop/detail/cpu/page_in.hpp"
#include "khop/detail/cpu/reduce.hpp"
#include "khop/detail/cpu/scatter.hpp"
#include "khop/detail/cpu/sort_edges.hpp"
