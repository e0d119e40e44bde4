find_package(Catch2 QUIET)
if(NOT Catch2_FOUND OR Catch2_VERSION VERSION_LESS 2.13)
  include(FetchContent)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git
                       GIT_TAG v2.13.10 GIT_SHALLOW TRUE)
  FetchContent_MakeAvailable(Catch2)
endif()

add_library(khop_test_main OBJECT support/main.cpp)
target_link_libraries(khop_test_main PUBLIC Catch2::Catch2 khop::khop)
target_include_directories(khop_test_main PUBLIC .)
target_compile_definitions(khop_test_main PUBLIC CATCH_CONFIG_FAST_COMPILE)

# A test for each tag of a program. Its label is the tag, unless one is given.
function(khop_add_tests program)
  cmake_parse_arguments(arg "" "LABEL" "TAGS" ${ARGN})
  target_link_libraries(${program} PRIVATE khop_test_main khop_warnings)
  foreach(tag IN LISTS arg_TAGS)
    add_test(NAME ${program}.${tag} COMMAND ${program} "[${tag}]")
    set(label ${tag})
    if(arg_LABEL)
      set(label ${arg_LABEL})
    endif()
    set_tests_properties(${program}.${tag} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77
                         TIMEOUT 600 FAIL_REGULAR_EXPRESSION "No tests ran")
  endforeach()
endfunction()

# The tests for every backend, in two halves that build side by side.
set(sampling_tests sample/multi_hop_test.cpp sample/neighbors_test.cpp sample/reindex_test.cpp
                   sample/rules_test.cpp sample/typed_test.cpp sample/links_test.cpp
                   graph/csc_test.cpp loader/batches_test.cpp gpu/places_test.cpp)
set(table_tests feature/feature_test.cpp feature/reduce_test.cpp feature/store_test.cpp
                feature/update_test.cpp core/utilities_test.cpp sample/temporal_test.cpp
                sample/walks_test.cpp sample/induced_test.cpp
                graph/append_test.cpp temporal/block_test.cpp temporal/cache_test.cpp
                temporal/store_test.cpp support/presence.cpp)
set(shared_tags core gpu graph sample feature temporal loader data)

khop_bundle(sampling sampling.bundle.cpp ${sampling_tests} cpu/limits_test.cpp cpu/threads_test.cpp
            gpu/emulated_test.cpp loader/schedule_test.cpp)
khop_bundle(tables tables.bundle.cpp ${table_tests} core/array_test.cpp core/random_test.cpp
            io/edge_list_test.cpp io/npy_test.cpp io/pieces_test.cpp
            cpu/fast_forms_test.cpp)
add_executable(khop_tests ${sampling} ${tables})
khop_add_tests(khop_tests TAGS ${shared_tags} io cpu)
if(NOT KHOP_SANITIZE MATCHES thread) # which cannot follow threads started after a fork
  khop_add_tests(khop_tests TAGS fork LABEL cpu)
endif()

if(NOT KHOP_SANITIZE) # the sanitizers bring their own operator new
  add_executable(khop_steady_test cpu/steady_test.cpp support/presence.cpp)
  khop_add_tests(khop_steady_test TAGS steady LABEL cpu)
endif()

if(KHOP_CUDA)
  khop_bundle(sampling sampling.bundle.cu ${sampling_tests} gpu/cuda_test.cu gpu/devices_test.cu)
  khop_bundle(tables tables.bundle.cu ${table_tests})
  add_executable(khop_cuda_tests ${sampling} ${tables})
  khop_add_tests(khop_cuda_tests TAGS ${shared_tags} LABEL cuda)
  khop_add_tests(khop_cuda_tests TAGS devices LABEL gpu)
endif()

if(KHOP_MPI)
  add_executable(khop_mpi_tests interop/mpi_test.cpp support/presence.cpp)
  target_link_libraries(khop_mpi_tests PRIVATE khop_test_main khop_warnings MPI::MPI_CXX)
  # Open MPI's options: more ranks than cores, and one transport, which for TCP is the loopback.
  function(khop_add_mpi_test name ranks transport)
    add_test(NAME mpi.${name} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} --oversubscribe --allow-run-as-root
             --mca pml ob1 --mca btl self,${transport} --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo
             --mca mpi_yield_when_idle 1 ${ARGN})
    set_tests_properties(mpi.${name} PROPERTIES LABELS mpi TIMEOUT 120 RUN_SERIAL ON
                         FAIL_REGULAR_EXPRESSION "No tests ran|a sample was made")
  endfunction()
  foreach(ranks 1 2 3 4)
    khop_add_mpi_test(shared_memory.${ranks} ${ranks} vader $<TARGET_FILE:khop_mpi_tests> [mpi])
    khop_add_mpi_test(tcp.${ranks} ${ranks} tcp $<TARGET_FILE:khop_mpi_tests> [mpi])
  endforeach()
  khop_add_mpi_test(huge 2 vader $<TARGET_FILE:khop_mpi_tests> [huge])
  khop_add_mpi_test(dead_rank 3 tcp $<TARGET_FILE:khop_mpi_tests> [dead])
  set_tests_properties(mpi.dead_rank PROPERTIES PASS_REGULAR_EXPRESSION "rank 1 .* exited on signal 9")
  if(KHOP_EXAMPLES)
    khop_add_mpi_test(example 2 vader $<TARGET_FILE:khop_partitioned> --nodes 5000)
  endif()
endif()

if(KHOP_TORCH)
  find_package(Torch REQUIRED)
  add_executable(khop_torch_tests interop/adapters_test.cpp support/presence.cpp)
  target_link_libraries(khop_torch_tests PRIVATE ${TORCH_LIBRARIES})
  khop_add_tests(khop_torch_tests TAGS interop)
endif()

if(KHOP_EXAMPLES)
  add_test(NAME khop_epoch COMMAND khop_epoch --nodes 5000)
  add_test(NAME khop_quick_start COMMAND khop_quick_start)
  set_tests_properties(khop_epoch PROPERTIES PASS_REGULAR_EXPRESSION "5 batches.*edges a second")
  set_tests_properties(khop_quick_start PROPERTIES PASS_REGULAR_EXPRESSION "4 nodes, 8 values")
  add_test(NAME khop_serve_temporal COMMAND khop_serve_temporal)
  add_test(NAME khop_bipartite COMMAND khop_bipartite)
  add_test(NAME khop_own_rule COMMAND khop_own_rule)
  set_tests_properties(khop_bipartite PROPERTIES PASS_REGULAR_EXPRESSION "user 0 rated movie 1, but not 2")
  set_tests_properties(khop_own_rule PROPERTIES PASS_REGULAR_EXPRESSION "^(2 4 6|1 3 5) ")
  set_tests_properties(khop_epoch khop_quick_start khop_serve_temporal khop_bipartite khop_own_rule
                       PROPERTIES LABELS examples)
endif()
