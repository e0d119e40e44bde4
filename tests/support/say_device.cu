// Each run of CUDA tests starts by saying what runs them.
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdio>

namespace {

struct say_device : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    cudaDeviceProp found{};
    const bool present = cudaGetDeviceProperties(&found, 0) == cudaSuccess;
    std::printf("CUDA runs on: %s\n", present ? found.name : "nothing");
  }
};

}  // namespace

CATCH_REGISTER_LISTENER(say_device)
