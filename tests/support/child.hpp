// Work in a forked child.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

namespace test {

/// The wait status of a child that exits with what `work` returns, or is killed after two minutes.
template <class Work>
int in_child(const Work& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(120);
    ::_exit(work());
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  return status;
}

}  // namespace test
