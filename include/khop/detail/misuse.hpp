// Short compile errors. A call that fits no overload would get a list of every one, with each
// constraint that failed. A deleted overload that takes anything, and that every other beats, gets
// its own line quoted in their place, so that line says how to make the call.
#pragma once

namespace khop::detail {

/// Any argument, braced or not.
struct any {
  template <class... Parts>
  any(const Parts&... /*parts*/) {}
};

}  // namespace khop::detail

#define KHOP_MISUSE                                                                    \
  detail::any, detail::any = {}, detail::any = {}, detail::any = {}, detail::any = {}, \
               detail::any = {}
