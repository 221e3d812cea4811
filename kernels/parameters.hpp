// An operation object's bytes, which kernels take as their parameters.
#pragma once

#include <sprat/detail/implementation.hpp>

namespace sprat::detail {

/// The call's parameters, or else the operation's. Throws `Error` if there are none, or if the
/// operation cannot take them.
const void* parameters_for(const Operation& operation, const void* given);

/// Why `parameters` may not replace those that `operation` has, or null. A custom operation takes
/// any. It neither throws nor allocates, so it suits a frame.
const char* flaw_of(const Operation& operation, const void* parameters);

}  // namespace sprat::detail
