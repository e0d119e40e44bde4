// The ranks of an MPI job that hold a graph and its features between them.
#pragma once

#include <memory>

#include "khop/detail/mpi/channel.hpp"

namespace khop {

/// What this rank has sent to others.
struct mpi_traffic {
  std::size_t bytes = 0;     ///< The size of all messages together.
  std::size_t messages = 0;  ///< How many there were.
};

/// A duplicate of a communicator, so that khop's messages never meet yours. Copies are handles of
/// one group, which serves one thread at a time.
class mpi_group {
 public:
  /// Duplicates `comm`, after MPI has been initialised. It is collective.
  explicit mpi_group(MPI_Comm comm = MPI_COMM_WORLD)
      : channel_(std::make_shared<detail::channel>(comm)) {}
  mpi_group(const mpi_group&) = default;
  mpi_group& operator=(const mpi_group&) = default;

  std::size_t rank() const { return channel_->rank(); }  ///< This process's rank.
  std::size_t size() const { return channel_->size(); }  ///< How many ranks there are.
  /// What this rank has sent so far.
  mpi_traffic traffic() const { return {channel_->bytes_sent(), channel_->messages_sent()}; }
  detail::channel& channel() const { return *channel_; }

 private:
  std::shared_ptr<detail::channel> channel_;
};

}  // namespace khop
