// Graphs and features that are partitioned over the ranks of an MPI job. The ordinary sampling
// calls take such a graph, and are then made by all ranks at once.
#pragma once

#include "khop/interop/mpi/graph.hpp"
#include "khop/interop/mpi/loader.hpp"
#include "khop/khop.hpp"
