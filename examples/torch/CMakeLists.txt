# A project of its own. Set CMAKE_PREFIX_PATH to PyTorch's share/cmake.
cmake_minimum_required(VERSION 4.4)
project(khop_torch_examples LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Torch REQUIRED)
if(TARGET torch_cuda)
  enable_language(CUDA)
endif()

# Your project would give GIT_REPOSITORY and GIT_TAG in place of SOURCE_DIR.
include(FetchContent)
FetchContent_Declare(khop SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../..)
FetchContent_MakeAvailable(khop)

foreach(trainer train_graphsage train_tgn)
  add_executable(${trainer} ${trainer}.cpp)
  target_link_libraries(${trainer} PRIVATE khop::khop ${TORCH_LIBRARIES})
endforeach()
if(TARGET torch_cuda)
  target_sources(train_graphsage PRIVATE gpu_batches.cu)
  target_compile_definitions(train_graphsage PRIVATE WITH_CUDA)
endif()
