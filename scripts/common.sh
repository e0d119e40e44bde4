# What the scripts share. Sourced, not run.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/build/tools
jobs=${KHOP_JOBS:-$(nproc)}
[[ -z ${KHOP_DATA_DIR:-} ]] || KHOP_DATA_DIR=$(realpath "$KHOP_DATA_DIR")

# Installs those of these Debian or Ubuntu packages that are missing.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *' installed' ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# from_pypi NAME REQUIREMENT...: installs into $tools/NAME, once.
from_pypi() (
  mkdir -p "$tools"
  exec 9>"$tools/$1.lock"
  flock 9
  [[ ! -d $tools/$1 ]] || return 0
  echo "Fetching ${*:2} from PyPI" >&2
  python3 -m pip --version &>/dev/null || install_packages python3-pip
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install -q --no-compile --upgrade --target "$tools/$1.part" "${@:2}" &&
    mv "$tools/$1.part" "$tools/$1"
)

# Catch2 and Google Benchmark, ready built. Without micromamba, CMake fetches their sources.
use_libraries() {
  command -v micromamba >/dev/null || return 0
  [[ -d $tools/libraries ]] ||
    micromamba create -q -y -p "$tools/libraries" --override-channels -c conda-forge --no-deps catch2=3.16 benchmark=1.9.5 dlpack=1.3 >&2
  export CMAKE_PREFIX_PATH=$tools/libraries${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}

# Puts an nvcc that takes GCC 16 and C++23 on PATH, or fails.
use_nvcc() {
  if ! nvcc --version 2>/dev/null | grep -oP 'release \K[0-9.]+' | awk -F . '{new = $1 * 100 + $2 >= 1305} END {exit !new}'; then
    from_pypi cuda-13.5 'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.5.1' || return 1
    local toolkit=$tools/cuda-13.5/nvidia/cu13
    [[ -e $toolkit/lib64 ]] || { ln -s libcudart.so.13 "$toolkit/lib/libcudart.so" && ln -s lib "$toolkit/lib64"; }
    export PATH=$toolkit/bin:$PATH
  fi
  CUDACXX=$(command -v nvcc)
  export CUDACXX
}

has_card() { nvidia-smi -L 2>/dev/null | grep -q ^GPU; }

# Sets `cuda` to the CMake options for this machine: its card, or else the PTX interpreter.
choose_cuda() {
  if ! use_nvcc; then
    echo "Going on without CUDA: khop needs nvcc 13.5, which is not on PATH and could not be fetched." >&2
    cuda=(-DKHOP_CUDA=OFF)
  elif has_card; then
    cuda=(-DKHOP_CUDA=ON -DKHOP_INTERPRETER=OFF)
  else
    cuda=(-DKHOP_CUDA=ON -DKHOP_INTERPRETER=ON)
  fi
}

# configure PRESET CMAKE-OPTION...
configure() {
  command -v ninja >/dev/null || install_packages ninja-build
  cmake -S "$root" --preset "$1" --log-level=WARNING "${@:2}" >/dev/null
}

# build FOLDER TARGET...
build() {
  cmake --build "$root/$1" --parallel "$jobs" --target "${@:2}" >&2
}
