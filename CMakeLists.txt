cmake_minimum_required(VERSION 4.4)
project(khop VERSION 0.1.0 DESCRIPTION "GNN sampling primitives" LANGUAGES CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "khop needs GCC 16, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

find_package(Threads REQUIRED)
file(GLOB_RECURSE headers include/*.hpp include/*.cuh)

add_library(khop INTERFACE)
add_library(khop::khop ALIAS khop)
target_sources(khop INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_compile_features(khop INTERFACE cxx_std_23 cuda_std_23)
target_link_libraries(khop INTERFACE Threads::Threads)

option(KHOP_INSTALL "Add khop's install rules" ${PROJECT_IS_TOP_LEVEL})
if(KHOP_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
endif()
