// The CUDA runtime's calls for streams and events.
#include "machine.hpp"

using namespace ptx;

namespace {

/// Asking does not make work run, unless a program keeps asking, as one that polls does.
cudaError_t poll(machine& state, CUstream_st& stream, std::uint64_t ticket) {
  constexpr unsigned patience = 1000;
  static unsigned refusals = 0;
  if (!stream.has_passed(ticket) && ++refusals % patience != 0) return cudaErrorNotReady;
  state.streams.run_until(stream, ticket);
  return state.outcome();
}

}  // namespace

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* made, unsigned flags) {
  *made = &locked_machine()->streams.add(current_device, (flags & cudaStreamNonBlocking) == 0);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  locked_machine()->stream(handle).destroyed = true;
  return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int* device) {
  *device = locked_machine()->stream(handle).device;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  const locked_machine state;
  return poll(*state, state->stream(handle), stream_set::everything);
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  const locked_machine state;
  state->disturb_captures();
  ++state->tally.waits;
  CUstream_st& stream = state->stream(handle);
  state->streams.run_until(stream, state->streams.enqueue(stream));
  return state->outcome();
}

cudaError_t cudaDeviceSynchronize() {
  const locked_machine state;
  ++state->tally.waits;
  state->streams.run_all(current_device);
  return state->outcome();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* made, unsigned /*flags*/) {
  *made = new CUevent_st{current_device};
  ++locked_machine()->events;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  --locked_machine()->events;
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  const locked_machine state;
  CUstream_st& stream = state->stream(handle);
  if (stream.device != event->device)
    return misuse("another device's stream", cudaErrorInvalidResourceHandle);
  event->stream = &stream;
  event->ticket = state->streams.enqueue(stream);
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const locked_machine state;
  state->disturb_captures();
  if (state->fails_queries) return fail(cudaErrorStreamCaptureUnsupported);
  return event->stream == nullptr ? cudaSuccess : poll(*state, *event->stream, event->ticket);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const locked_machine state;
  ++state->tally.waits;
  if (event->stream != nullptr) state->streams.run_until(*event->stream, event->ticket);
  return state->outcome();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned /*flags*/) {
  const locked_machine state;
  state->streams.enqueue(state->stream(handle), [&streams = state->streams, awaited = *event] {
    if (awaited.stream != nullptr) streams.run_until(*awaited.stream, awaited.ticket);
  });
  return cudaSuccess;
}
