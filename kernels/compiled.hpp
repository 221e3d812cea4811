#pragma once

#include <sprat/operation.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat::builtins {

/// Every kernel of the list, in its order, as an operation without the user's operands.
const std::vector<Operation>& compiled();

/// For an operation whose operands and `team` are set.
void attach_team_kernels(Operation& operation, cooperative::Family family);

constexpr std::size_t parameter_bytes(std::string_view name) {
    return name == "eigh_map" ? sizeof(ops::MapParameters) : sizeof(ops::Parameters);
}

}  // namespace sprat::builtins
