#pragma once

#include <sprat/operation.hpp>

namespace sprat {

inline constexpr const char* custom_operation_name = "custom operation";

/// The call's parameters, or else the operation's. Throws `Error` if there are none, or if the
/// operation cannot take them.
const void* parameters_for(const Operation& operation, const void* given);

/// Whether `parameters`, an operation object's bytes, may replace those that `operation` has. A
/// custom operation takes any. It neither throws nor allocates, so it suits a frame.
bool can_take_parameters(const Operation& operation, const void* parameters);

}  // namespace sprat
