set(BENCHMARK_ENABLE_TESTING OFF)
FetchContent_Declare(benchmark GIT_REPOSITORY https://github.com/google/benchmark.git GIT_TAG v1.9.5
                     GIT_SHALLOW TRUE SYSTEM EXCLUDE_FROM_ALL FIND_PACKAGE_ARGS 1.9.5)
FetchContent_MakeAvailable(benchmark)

set(on_every_backend support/main.cpp sample/sample_bench.cpp graph/graph_bench.cpp
                     feature/feature_bench.cpp loader/loader_bench.cpp temporal/temporal_bench.cpp
                     sample/hub_bench.cpp)
khop_bundle(for_cpu benchmarks.bundle.cpp ${on_every_backend} feature/disk_bench.cpp io/io_bench.cpp)
add_executable(khop_benchmarks ${for_cpu})
target_link_libraries(khop_benchmarks PRIVATE khop_program benchmark::benchmark)

if(KHOP_CUDA)
  khop_bundle(for_cuda benchmarks.bundle.cu ${on_every_backend})
  add_executable(khop_cuda_benchmarks ${for_cuda})
  target_link_libraries(khop_cuda_benchmarks PRIVATE khop_cuda_program benchmark::benchmark)
endif()

# The comparison on a card. scripts/gpu-check fetches what it needs, and names the folders.
if(KHOP_CUDA AND KHOP_BASELINE_DIR AND KHOP_WHOLEGRAPH_DIR)
  add_executable(compare_khop cards/khop.cu)
  add_executable(compare_baseline cards/khop.cu)
  target_include_directories(compare_baseline BEFORE PRIVATE ${KHOP_BASELINE_DIR}/include)
  add_executable(compare_wholegraph cards/wholegraph.cu)
  target_include_directories(compare_wholegraph SYSTEM PRIVATE ${KHOP_WHOLEGRAPH_DIR}/include)
  target_link_libraries(compare_wholegraph PRIVATE ${KHOP_WHOLEGRAPH_DIR}/lib64/libwholegraph.so)
  # The driver and NCCL, which it needs, may be only on the machine that runs it.
  target_link_options(compare_wholegraph PRIVATE LINKER:--allow-shlib-undefined)
  set_target_properties(compare_wholegraph PROPERTIES SKIP_BUILD_RPATH ON)  # it takes the packed copy
  foreach(contender khop baseline wholegraph)
    target_link_libraries(compare_${contender} PRIVATE khop_cuda_program ${CMAKE_DL_LIBS})
  endforeach()
endif()

# peers/compare builds this itself; here it gets the warnings and clang-tidy.
add_executable(khop_worker peers/khop_worker.cpp)
target_link_libraries(khop_worker PRIVATE khop_program)

if(KHOP_MPI)
  add_executable(khop_mpi_costs interop/mpi_costs.cpp)
  target_link_libraries(khop_mpi_costs PRIVATE khop_program MPI::MPI_CXX)
endif()

if(KHOP_TORCH)
  add_executable(khop_interface_costs interop/interface_costs.cpp)
  target_link_libraries(khop_interface_costs PRIVATE khop_program ${TORCH_LIBRARIES})
endif()

add_executable(khop_shortcuts temporal/shortcuts.cpp)
target_link_libraries(khop_shortcuts PRIVATE khop_program)
