// A reference to a callable, so that code which only calls it back is compiled once.
#pragma once

namespace khop::detail {

template <class... Args>
class function_ref {
 public:
  template <class F>
  function_ref(const F& f)
      : callable_(&f),
        call_([](const void* self, Args... args) { (*static_cast<const F*>(self))(args...); }) {}

  void operator()(Args... args) const { call_(callable_, args...); }

 private:
  const void* callable_;
  void (*call_)(const void*, Args...);
};

}  // namespace khop::detail
