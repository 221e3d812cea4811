// The checks on what a built-in operation's object holds, and the run-time ways to change it.
#include "kernels/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <sprat/cooperative/routine.hpp>
#include <sprat/error.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat {
namespace {

enum class Flaw { none, sizes, cutoff, floor, spectrum };

Flaw flaw_of_map(const Map& map, const ItemType& type) {
    const auto fits = [&](double value) {
        return std::abs(value) <= (is_single(type.scalar) ? std::numeric_limits<float>::max()
                                                          : std::numeric_limits<double>::max());
    };
    if (!fits(map.absolute_floor) || !fits(map.relative_floor) || map.absolute_floor < 0 ||
        map.relative_floor < 0)
        return Flaw::floor;
    if (map.kind == Map::Kind::replace &&
        (map.spectrum_size != type.rows ||
         !std::all_of(map.spectrum, map.spectrum + type.rows, fits)))
        return Flaw::spectrum;
    return Flaw::none;
}

Flaw flaw_of(const Operation& operation, const void* parameters) {
    if (operation.name == std::string_view(custom_operation_name)) return Flaw::none;
    const ItemType& type = operation.operands[0].type;
    const auto& given = *static_cast<const ops::Parameters*>(parameters);
    if (given.rows != type.rows || given.cols != type.cols) return Flaw::sizes;
    if (!given.cutoff.is_valid()) return Flaw::cutoff;
    if (operation.parameters.size() != sizeof(ops::MapParameters)) return Flaw::none;
    return flaw_of_map(static_cast<const ops::MapParameters*>(parameters)->map, type);
}

template <class Value>
void replace_part(Operation& operation, std::size_t offset, const Value& value) {
    std::vector<std::byte> changed = operation.parameters;
    std::memcpy(changed.data() + offset, &value, sizeof value);
    check_parameters(operation, changed.data());
    operation.parameters = std::move(changed);
}

}  // namespace

bool can_take_parameters(const Operation& operation, const void* parameters) {
    return flaw_of(operation, parameters) == Flaw::none;
}

void check_parameters(const Operation& operation, const void* parameters) {
    const auto refuse = [&](const std::string& cause) {
        throw Error(operation.name + (": " + cause));
    };
    switch (flaw_of(operation, parameters)) {
        case Flaw::none: return;
        case Flaw::sizes: return refuse("the parameters are those of another size");
        case Flaw::cutoff: return refuse("a cut-off must be finite and not negative");
        case Flaw::floor: return refuse("a floor must be finite and not negative");
        case Flaw::spectrum:
            return refuse("replace needs " + std::to_string(operation.operands[0].type.rows) +
                          " finite values, one for each eigenvalue");
    }
}

const void* parameters_for(const Operation& operation, const void* given) {
    if (given != nullptr) {
        check_parameters(operation, given);
        return given;
    }
    if (operation.parameters.empty())
        throw Error("the operation has no parameters; get it from operation_of(op)");
    return operation.parameters.data();
}

void set_map(Operation& operation, const Map& map) {
    if (operation.name != std::string_view("eigh_map"))
        throw Error(std::string(operation.name) + " takes no map");
    replace_part(operation, offsetof(ops::MapParameters, map), map);
}

void set_cutoff(Operation& operation, const Cutoff& cutoff) {
    if (!cooperative::takes_cutoff(cooperative::plan_of(operation.name).routine))
        throw Error(std::string(operation.name) + " takes no cut-off");
    replace_part(operation, offsetof(ops::Parameters, cutoff), cutoff);
}

}  // namespace sprat
