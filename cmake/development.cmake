# khop's own examples, tests and benchmarks. A consumer never reads this file.
option(KHOP_EXAMPLES "Build the examples" OFF)
option(KHOP_TESTS "Build the tests" OFF)
option(KHOP_BENCHMARKS "Build the benchmarks" OFF)
option(KHOP_CUDA "Build them for CUDA too" OFF)
option(KHOP_INTERPRETER "Run their CUDA code on the PTX interpreter, and not on a card" OFF)
option(KHOP_TORCH "With the tests, also those of the libtorch and DLPack adapters" OFF)
option(KHOP_MPI "With the tests and examples, also those that need MPI" OFF)
set(KHOP_OPTIMIZE -O2 CACHE STRING "How host code is optimized, unless there is a build type")
set(KHOP_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

# Header verification compiles only C++, and is not given libtorch.
list(FILTER headers INCLUDE REGEX "cuh$|torch.hpp$")
set_source_files_properties(${headers} PROPERTIES SKIP_LINTING ON)

if(NOT (KHOP_EXAMPLES OR KHOP_TESTS OR KHOP_BENCHMARKS))
  return()
endif()

include(FetchContent)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT CMAKE_BUILD_TYPE)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>${KHOP_OPTIMIZE})
endif()

# Gives a target options for the host compiler, whether or not nvcc stands in front of it.
function(khop_host_options target)
  list(TRANSFORM ARGN PREPEND -Xcompiler= OUTPUT_VARIABLE through_nvcc)
  target_compile_options(${target} INTERFACE "$<IF:$<COMPILE_LANGUAGE:CUDA>,${through_nvcc},${ARGN}>")
endfunction()

# The code that nvcc generates is not pedantic, and has C casts.
add_library(khop_warnings INTERFACE)
file(STRINGS cmake/warnings.txt warnings)
list(REMOVE_ITEM warnings -Wpedantic -Wold-style-cast)
khop_host_options(khop_warnings ${warnings})
target_compile_options(khop_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wpedantic;-Wold-style-cast>")

# What each of khop's own programs links.
add_library(khop_program INTERFACE)
target_link_libraries(khop_program INTERFACE khop::khop khop_warnings)
if(KHOP_SANITIZE)
  string(REPLACE "," ";" sanitizers ${KHOP_SANITIZE})
  list(TRANSFORM sanitizers PREPEND -fsanitize=)
  khop_host_options(khop_program ${sanitizers} -fno-sanitize-recover=all -g1)
  target_link_options(khop_program INTERFACE ${sanitizers})
endif()

if(KHOP_CUDA)
  include(cmake/cuda.cmake)
endif()

# Sets `out` to a new file, of the type that its name says, that includes the given sources. So nvcc
# can build .cpp files, and sources that share templates compile them once.
function(khop_bundle out name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"  // NOLINT\n")
  string(JOIN "" includes ${ARGN})
  file(CONFIGURE OUTPUT ${name} CONTENT "${includes}")
  set(${out} ${CMAKE_CURRENT_BINARY_DIR}/${name} PARENT_SCOPE)
endfunction()

if(KHOP_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
if(KHOP_TORCH)
  find_package(Torch REQUIRED)
endif()
if(KHOP_EXAMPLES)
  add_subdirectory(examples)
endif()
if(KHOP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(KHOP_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
