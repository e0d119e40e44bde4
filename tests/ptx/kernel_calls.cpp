// The CUDA runtime's calls that register and launch kernels. A kernel is decoded when first used.
// If KHOP_PTX_KERNELS names a file, each kernel's number of launches is appended to it at the end.
#include <fstream>

#include "decoder.hpp"
#include "launch.hpp"
#include "machine.hpp"

using namespace ptx;

namespace {

struct source_file {
  const char* fat_binary;
  std::optional<module> parsed;

  module& contents() { return parsed ? *parsed : parsed.emplace(ptx_in(fat_binary)); }
};

struct registered_kernel {
  source_file* file;
  std::string name;
  std::optional<kernel> decoded;
  std::size_t launches = 0;

  const kernel& program(memory& global) {
    return decoded ? *decoded : decoded.emplace(decode_kernel(file->contents(), global, name));
  }
};

/// By the address of the host function that stands for each.
std::map<const void*, registered_kernel>& kernels() {
  static auto* const all = new std::map<const void*, registered_kernel>;
  return *all;
}

/// What stood between <<< and >>>.
struct configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

thread_local std::vector<configuration> configurations;

bool fits(const kernel& program, dim3 grid, dim3 block, std::size_t shared_bytes) {
  const auto volume = [](dim3 shape) { return std::size_t{shape.x} * shape.y * shape.z; };
  if (volume(grid) > low_bits(32) / max_block_size) unsupported("a grid this large");
  return volume(grid) > 0 && volume(block) > 0 && volume(block) <= program.max_threads &&
         program.shared_bytes + shared_bytes <= 49152 && program.parameter_bytes <= 4096;
}

[[gnu::destructor(102)]] void list_kernels() {
  const char* const path = std::getenv("KHOP_PTX_KERNELS");
  if (path == nullptr) return;
  std::string lines;
  for (const registered_kernel& each : std::views::values(kernels()))
    lines += std::format("{}\t{}\n", each.launches, demangle(each.name));
  std::ofstream(path, std::ios::app) << lines;  // in one write, since other processes append too
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t handle) {
  const locked_machine state;
  registered_kernel& called = kernels().at(function);
  const kernel& program = called.program(state->global);
  CUstream_st& stream = state->stream(handle);
  if (stream.device != current_device)
    return misuse("another device's stream", cudaErrorInvalidResourceHandle);
  if (!fits(program, grid, block, shared_bytes)) return misuse("a launch of a bad shape");

  launch_state work{program,
                    {grid.x, grid.y, grid.z},
                    {block.x, block.y, block.z},
                    shared_bytes,
                    std::vector<std::byte>(program.parameter_bytes),
                    stream.device,
                    state->global,
                    state->tally};
  for (const auto& [offset, bytes] : program.parameters)
    std::memcpy(&work.parameters[offset], *arguments++, bytes);
  ++state->tally.launches;
  state->streams.enqueue(stream, [&called, &later = *state, work = std::move(work)] mutable {
    static std::uint32_t number = 0;
    static std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): runs are to repeat
    ++called.launches;
    later.faulted = later.faulted || !launch(std::move(work), ++number, random).run();
  });
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* shape, const void* function,
                                void** arguments) {
  return cudaLaunchKernel(function, shape->gridDim, shape->blockDim, arguments,
                          shape->dynamicSmemBytes, shape->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* found, const void* function) {
  const locked_machine state;
  registered_kernel& asked = kernels().at(function);
  *found = {};
  found->ptxVersion = found->binaryVersion = asked.file->contents().architecture;
  found->maxThreadsPerBlock = static_cast<int>(asked.program(state->global).max_threads);
  found->sharedSizeBytes = asked.program(state->global).shared_bytes;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* /*function*/,
                                                                   int /*threads*/,
                                                                   std::size_t /*shared_bytes*/,
                                                                   unsigned /*flags*/) {
  *blocks = 2;
  return cudaSuccess;
}

// What the code that nvcc generates calls.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

/// The wrapper's second word points to the fat binary.
source_file* __cudaRegisterFatBinary(const char* const* wrapper) {
  static auto* const files = new std::list<source_file>;
  return &files->emplace_back(wrapper[1]);
}

void __cudaRegisterFunction(source_file* file, const void* function, char* /*symbol*/,
                            const char* name) {
  kernels().try_emplace(function, file, name);
}

void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterVar() {}
char __cudaInitModule() { return 1; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  configurations.emplace_back(grid, block, shared_bytes, stream);
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  const configuration& top = configurations.back();
  std::tie(*grid, *block, *shared_bytes, *stream) =
      std::tie(top.grid, top.block, top.shared_bytes, top.stream);
  configurations.pop_back();
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* function) {
  *handle = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(function, grid, block, arguments, shared_bytes, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier)
