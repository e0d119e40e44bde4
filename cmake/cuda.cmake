# The target khop_cuda_program, which khop's own CUDA programs link: for a card, or the interpreter.
if(KHOP_INTERPRETER)
  set(CMAKE_CUDA_ARCHITECTURES 90-virtual)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)
elseif(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to compile for")
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.5)
  message(FATAL_ERROR "khop needs nvcc 13.5, but ${CMAKE_CUDA_COMPILER} is ${CMAKE_CUDA_COMPILER_VERSION}")
endif()

add_library(khop_cuda_headers INTERFACE)
target_include_directories(khop_cuda_headers SYSTEM INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

add_library(khop_cuda_program INTERFACE)
target_link_libraries(khop_cuda_program INTERFACE khop_program khop_cuda_headers)
# Always errors: nvcc only warns of a host call in a kernel, and drops the kernel.
target_compile_options(khop_cuda_program INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)

set(cuda_runs_on card)
if(KHOP_INTERPRETER)
  set(cuda_runs_on interpreter)
  add_subdirectory(tests/ptx)
  target_link_libraries(khop_cuda_program INTERFACE khop_ptx)
  target_compile_options(khop_cuda_program INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--no-compress>)
endif()
