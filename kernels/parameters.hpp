#pragma once

#include <sprat/operation.hpp>

namespace sprat {

/// Whether `parameters`, an operation object's bytes, may replace those that `operation` has. A
/// custom operation takes any. It neither throws nor allocates, so it suits a frame.
bool can_take_parameters(const Operation& operation, const void* parameters);

}  // namespace sprat
