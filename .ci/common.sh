# What the checks share. Sourced, not run. With KHOP_FULL set, they take their long forms.
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"
cd "$root"
full=${KHOP_FULL:-}
[[ ! -d ../shared/data ]] || export KHOP_DATA_DIR=${KHOP_DATA_DIR:-$root/../shared/data}
use_libraries
use_nvcc
toolkit=$(dirname "$(dirname "$CUDACXX")")
torch=$tools/torch-2.16/torch
mapfile -t warnings <cmake/warnings.txt

sources() { git ls-files --cached --others --exclude-standard "$@"; }

use_torch() {
  from_pypi torch-2.16 torch==2.16.0
  torch_options=(-DTorch_DIR="$torch/share/cmake/Torch" -DTORCH_CUDA_ARCH_LIST=9.0
    -DCUDA_nvrtc_LIBRARY="$torch/../nvidia/cu13/lib/libnvrtc.so.13")
}

# clang uses the standard library of GCC 16, wherever that is installed.
with_gcc_library=("--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")")
gcc_runtime=-Wl,-rpath,$(dirname "$(realpath "$(g++ -print-file-name=libstdc++.so)")")
with_clang() { CXX=clang++-22 CXXFLAGS=${with_gcc_library[*]} LDFLAGS=$gcc_runtime CUDAHOSTCXX=g++ "$@"; }

# Sets `flags`, with which clang reads any of khop's files, and `as_cuda`, which it needs too for CUDA.
use_clang_flags() {
  local folder
  flags=("${with_gcc_library[@]}" -std=c++23 -Iinclude -Itests -DOMPI_SKIP_MPICXX -DCATCH_CONFIG_FAST_COMPILE)
  for folder in $(mpicxx --showme:incdirs) "$tools/libraries/include" "$toolkit"/include{,/cccl} "$torch"/include{,/torch/csrc/api/include}; do
    flags+=("-isystem$folder")
  done
  as_cuda=(-x cuda --cuda-host-only --cuda-path="$toolkit" -nocudalib -Wno-unknown-cuda-version)
}
