#pragma once

#include <sprat/operation.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat::builtins {

/// Every kernel of the list, in its order, as an operation without the user's operands.
const std::vector<Operation>& compiled();
/// Those whose sizes the GPU leaves to teams.
const std::vector<Operation>& compiled_for_cpu();

enum class Teams { on_gpu, on_both };

/// Replaces the kernels of an operation that has its operands.
void give_to_teams(Operation& operation, const cooperative::Plan& plan, Teams where);

constexpr std::size_t parameter_bytes(std::string_view name) {
    return name == "eigh_map" ? sizeof(ops::MapParameters) : sizeof(ops::Parameters);
}

}  // namespace sprat::builtins
