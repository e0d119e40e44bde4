// A shared pointer that a rule can carry into a kernel. Such a rule says so with `keeps_memory`.
#pragma once

#include <memory>
#include <utility>

#include "khop/detail/portable/annotate.hpp"

namespace khop::detail {

/// On the host it keeps its object alive. In device code its copies do nothing.
template <class T>
class keeper {
 public:
  explicit keeper(std::shared_ptr<const T> object) : object_(std::move(object)) {}

  KHOP_HOST_DEVICE keeper([[maybe_unused]] const keeper& other) {
#ifndef __CUDA_ARCH__
    std::construct_at(&object_, other.object_);
#endif
  }
  KHOP_HOST_DEVICE ~keeper() {
#ifndef __CUDA_ARCH__
    std::destroy_at(&object_);
#endif
  }
  keeper& operator=(const keeper& other) {
    object_ = other.object_;
    return *this;
  }

  const T* operator->() const { return object_.get(); }

 private:
  union {
    std::shared_ptr<const T> object_;
  };
};

}  // namespace khop::detail
