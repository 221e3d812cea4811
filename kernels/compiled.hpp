#pragma once

#include <sprat/operation.hpp>

namespace sprat::builtins {

/// Every kernel of the list, in its order, as an operation without the user's operands.
const std::vector<Operation>& compiled();

}  // namespace sprat::builtins
