FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.16.0
                     GIT_SHALLOW TRUE SYSTEM EXCLUDE_FROM_ALL FIND_PACKAGE_ARGS 3.16)
FetchContent_MakeAvailable(Catch2)
list(APPEND CMAKE_MODULE_PATH ${catch2_SOURCE_DIR}/extras)
include(Catch)

add_library(khop_test INTERFACE)
target_link_libraries(khop_test INTERFACE Catch2::Catch2WithMain khop_program)
target_include_directories(khop_test INTERFACE .)
target_compile_definitions(khop_test INTERFACE CATCH_CONFIG_FAST_COMPILE)

# Each case of a program is a test, and its tags are its labels. The thread sanitizer cannot follow
# threads that start after a fork.
function(khop_add_tests program)
  target_link_libraries(${program} PRIVATE khop_test)
  if(KHOP_SANITIZE MATCHES thread)
    set(only TEST_SPEC "~[fork]~[.]")
  endif()
  catch_discover_tests(${program} ADD_TAGS_AS_LABELS ${only} ${ARGN} PROPERTIES TIMEOUT 600)
endfunction()

# The tests for both backends, in groups that build side by side. The last reaches all of the GPU
# backend's host code.
set(sampling_tests sample/multi_hop_test.cpp sample/neighbors_test.cpp sample/reindex_test.cpp
                   sample/rules_test.cpp sample/typed_test.cpp sample/links_test.cpp
                   sample/negatives_test.cpp sample/walks_test.cpp sample/induced_test.cpp)
set(matrix_tests sample/matrix_test.cpp sample/combinations_test.cpp sample/hubs_test.cpp)
set(temporal_tests core/utilities_test.cpp sample/temporal_test.cpp graph/append_test.cpp
                   temporal/block_test.cpp temporal/cache_test.cpp temporal/store_test.cpp)
set(memory_tests feature/feature_test.cpp feature/reduce_test.cpp feature/store_test.cpp
                 feature/update_test.cpp feature/narrow_test.cpp graph/csc_test.cpp loader/batches_test.cpp)

khop_bundle(sampling sampling.bundle.cpp ${sampling_tests} ${temporal_tests})
khop_bundle(memory memory.bundle.cpp ${memory_tests} core/array_test.cpp core/random_test.cpp
            cpu/fast_forms_test.cpp cpu/limits_test.cpp cpu/threads_test.cpp io/edge_list_test.cpp
            io/npy_test.cpp io/folder_test.cpp cpu/sharing_test.cpp
            loader/schedule_test.cpp loader/tables_test.cpp temporal/interleaving_test.cpp)
khop_bundle(matrix matrix.bundle.cpp ${matrix_tests})
add_executable(khop_tests ${sampling} ${memory} ${matrix})
khop_add_tests(khop_tests)

if(NOT KHOP_SANITIZE)
  target_compile_options(khop_tests PRIVATE -O2) # as users build it, with its loops vectorised
  # This one replaces operator new, as the sanitizers do.
  add_executable(khop_steady_test cpu/steady_test.cpp)
  khop_add_tests(khop_steady_test)
endif()

if(KHOP_CUDA)
  list(APPEND memory_tests gpu/cuda_test.cu gpu/devices_test.cu gpu/places_test.cu
                           support/say_device.cu)
  if(KHOP_INTERPRETER)
    list(APPEND memory_tests gpu/driver_test.cu gpu/interpreter_test.cu)
  endif()
  khop_bundle(memory memory.bundle.cu ${memory_tests})
  add_executable(khop_cuda_tests ${memory})
  if(NOT KHOP_SANITIZE) # the others add only kernels, which no host sanitizer sees
    khop_bundle(sampling sampling.bundle.cu ${sampling_tests} ${temporal_tests})
    khop_bundle(matrix matrix.bundle.cu ${matrix_tests})
    target_sources(khop_cuda_tests PRIVATE ${sampling} ${matrix})
  endif()
  target_link_libraries(khop_cuda_tests PRIVATE khop_cuda_program)
  khop_add_tests(khop_cuda_tests TEST_PREFIX "${cuda_runs_on}:")
  add_test(NAME no_gpu COMMAND khop_cuda_tests [devices])
  set_tests_properties(no_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES= LABELS devices)
endif()

if(KHOP_CUDA AND KHOP_INTERPRETER AND NOT KHOP_SANITIZE)
  add_executable(khop_ptx_test ptx/self_test.cu)
  target_link_libraries(khop_ptx_test PRIVATE khop_cuda_program)
  khop_add_tests(khop_ptx_test TEST_PREFIX "self-test:")
  add_test(NAME "self-test:a report fails the program" COMMAND khop_ptx_test [unheeded])
  set_tests_properties("self-test:a report fails the program" PROPERTIES WILL_FAIL ON LABELS ptx)
endif()

if(KHOP_MPI)
  if(KHOP_CUDA)
    khop_bundle(source mpi_test.cu interop/mpi_test.cpp)
    add_executable(khop_mpi_tests ${source})
    target_link_libraries(khop_mpi_tests PRIVATE khop_test khop_cuda_program MPI::MPI_CXX)
  else()
    add_executable(khop_mpi_tests interop/mpi_test.cpp)
    target_link_libraries(khop_mpi_tests PRIVATE khop_test MPI::MPI_CXX)
  endif()
  # Open MPI's options: more ranks than cores, and one transport, which for TCP is the loopback.
  function(khop_add_mpi_test name ranks transport)
    add_test(NAME mpi.${name} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} --oversubscribe --allow-run-as-root
             --mca pml ob1 --mca btl self,${transport} --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo
             --mca mpi_yield_when_idle 1 ${ARGN})
    set_tests_properties(mpi.${name} PROPERTIES LABELS mpi TIMEOUT 120 RUN_SERIAL ON
                         FAIL_REGULAR_EXPRESSION "a sample was made")
  endfunction()
  foreach(ranks 1 2 3 4)
    khop_add_mpi_test(shared_memory.${ranks} ${ranks} vader $<TARGET_FILE:khop_mpi_tests> [mpi] --order decl)
    khop_add_mpi_test(tcp.${ranks} ${ranks} tcp $<TARGET_FILE:khop_mpi_tests> [mpi] --order decl)
  endforeach()
  khop_add_mpi_test(huge 2 vader $<TARGET_FILE:khop_mpi_tests> [huge])
  khop_add_mpi_test(finalize 2 vader $<TARGET_FILE:khop_mpi_tests> [finalize])
  khop_add_mpi_test(dead_rank 3 tcp $<TARGET_FILE:khop_mpi_tests> [dead])
  set_tests_properties(mpi.dead_rank PROPERTIES PASS_REGULAR_EXPRESSION "rank 1 .* exited on signal 9")
  if(KHOP_EXAMPLES)
    khop_add_mpi_test(example 2 vader $<TARGET_FILE:khop_partitioned> --nodes 5000)
  endif()
endif()

if(KHOP_TORCH)
  add_executable(khop_torch_tests interop/adapters_test.cpp)
  target_link_libraries(khop_torch_tests PRIVATE ${TORCH_LIBRARIES})
  khop_add_tests(khop_torch_tests)
endif()

# A test that runs an example, which is to succeed and print something that matches `output`.
function(khop_add_example_test name output)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION ${output}
                       FAIL_REGULAR_EXPRESSION "PTX interpreter:|Sanitizer|runtime error")
endfunction()

if(KHOP_EXAMPLES)
  khop_add_example_test(epoch "5 batches.*edges a second" khop_epoch --nodes 5000)
  khop_add_example_test(quick_start "4 nodes, 8 values" khop_quick_start)
  khop_add_example_test(bipartite "user 0 rated movie 1, but not 2" khop_bipartite)
  khop_add_example_test(own_rule "^(2 4 6|1 3 5) " khop_own_rule)
  add_test(NAME serve_temporal COMMAND khop_serve_temporal)
  set_tests_properties(serve_temporal PROPERTIES LABELS examples)
  if(KHOP_CUDA)
    khop_add_example_test(${cuda_runs_on}:epoch "all 3 batches equal" khop_cuda_epoch --nodes 300 --batch 100 --compare)
    khop_add_example_test(${cuda_runs_on}:own_rule "^(2 4 6|1 3 5) " khop_cuda_own_rule)
  endif()
endif()

if(NOT KHOP_SANITIZE)
  add_executable(khop_digests cross/digests.cpp)
  target_link_libraries(khop_digests PRIVATE khop_program)
  add_test(NAME "a seed keeps its samples"
           COMMAND sh -c "\"$0\" | diff \"$1\" -" $<TARGET_FILE:khop_digests> ${CMAKE_CURRENT_SOURCE_DIR}/cross/digests.txt)
  set_tests_properties("a seed keeps its samples" PROPERTIES LABELS sample)
endif()
