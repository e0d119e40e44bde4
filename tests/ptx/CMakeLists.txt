# The PTX interpreter, which stands in for the CUDA runtime. It is always optimized and never
# sanitized, since it does its own checks; -Bsymbolic keeps a program's copies of templates out of it.
add_library(khop_ptx SHARED device_calls.cpp kernel_calls.cpp memory_calls.cpp observe.cpp stream_calls.cpp)
set_target_properties(khop_ptx PROPERTIES UNITY_BUILD ON)
target_compile_features(khop_ptx PRIVATE cxx_std_23)
target_compile_options(khop_ptx PRIVATE -O2 -fno-semantic-interposition)
target_link_options(khop_ptx PRIVATE LINKER:-Bsymbolic)
target_link_libraries(khop_ptx PRIVATE khop_cuda_headers khop_warnings)
