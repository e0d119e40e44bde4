// Includes everything for graphs and features that are partitioned over the ranks of an MPI job. A
// call that is collective must be made by all ranks in the same order, and bad input on one rank
// throws on all.
#pragma once

#include "khop/interop/mpi/graph.hpp"
#include "khop/interop/mpi/loader.hpp"
#include "khop/khop.hpp"
