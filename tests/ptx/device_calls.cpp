// The CUDA runtime's calls about devices and errors.
#include <cuda.h>

#include "machine.hpp"

using namespace ptx;

/// As in CUDA, an empty CUDA_VISIBLE_DEVICES hides them all.
cudaError_t cudaGetDeviceCount(int* count) {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && *visible == '\0') return fail(cudaErrorNoDevice);
  *count = device_count;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= device_count) return fail(cudaErrorInvalidDevice);
  current_device = device;
  locked_machine()->tally.devices.insert(device);
  return cudaSuccess;
}

namespace {

int primary_contexts[device_count]{0, 1};
thread_local int pushed_over[16];
thread_local std::size_t pushes = 0;

CUresult retain_context(CUcontext* context, CUdevice device) {
  *context = reinterpret_cast<CUcontext>(&primary_contexts[device]);
  return CUDA_SUCCESS;
}

CUresult push_context(CUcontext context) {
  if (pushes == std::size(pushed_over)) unsupported("so many pushed contexts");
  pushed_over[pushes++] = current_device;
  cudaSetDevice(*reinterpret_cast<const int*>(context));
  return CUDA_SUCCESS;
}

CUresult pop_context(CUcontext* /*popped*/) {
  current_device = pushed_over[--pushes];
  return CUDA_SUCCESS;
}

}  // namespace

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** found, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
  const std::map<std::string_view, void*> known{
      {"cuDevicePrimaryCtxRetain", reinterpret_cast<void*>(retain_context)},
      {"cuCtxPushCurrent", reinterpret_cast<void*>(push_context)},
      {"cuCtxPopCurrent", reinterpret_cast<void*>(pop_context)}};
  if (!known.contains(name)) unsupported(name);
  *found = known.at(name);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* found, int /*device*/) {
  *found = {};
  std::ranges::copy("the PTX interpreter", found->name);
  return cudaSuccess;
}

/// Those of a very small Hopper.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  static const std::map<cudaDeviceAttr, int> known{{cudaDevAttrMaxGridDimX, 0x7FFFFFFF},
                                                   {cudaDevAttrMultiProcessorCount, 2},
                                                   {cudaDevAttrMaxSharedMemoryPerBlock, 49152},
                                                   {cudaDevAttrComputeCapabilityMajor, 9},
                                                   {cudaDevAttrComputeCapabilityMinor, 0}};
  if (!known.contains(attribute)) unsupported("device attribute " + std::to_string(attribute));
  *value = known.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorIllegalAddress ? "a fault, which the PTX interpreter reports at the end"
                                          : "a call that the PTX interpreter refused";
}

const char* cudaGetErrorName(cudaError_t error) { return cudaGetErrorString(error); }
