// TODO
#pragma once

#include <memory>

#include "khop/detail/mpi/channel.hpp"

namespace khop {

/// What this rank has sent to others.
struct mpi_traffic {
  std::size_t bytes = 0;
  std::size_t messages = 0;
};

/// A duplicate of a communicator, so khop's messages never meet yours. Making one is collective,
/// and copies are handles. It serves one thread at a time.
class mpi_group {
 public:
  explicit mpi_group(MPI_Comm comm = MPI_COMM_WORLD)
      : channel_(std::make_shared<detail::channel>(comm)) {}
  mpi_group(const mpi_group&) = default;
  mpi_group& operator=(const mpi_group&) = default;

  std::size_t rank() const { return channel_->rank(); }
  std::size_t size() const { return channel_->size(); }
  mpi_traffic traffic() const { return {channel_->bytes_sent(), channel_->messages_sent()}; }
  detail::channel& channel() const { return *channel_; }

 private:
  std::shared_ptr<detail::channel> channel_;
};

}  // namespace khop
