// Finds the built-in kernel for a name and input types.
#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <sprat/error.hpp>
#include <sprat/ops/builtin.hpp>

#include "kernels/compiled.hpp"
#include "kernels/forms.hpp"

namespace sprat {
namespace {

using builtins::Form;
using Sizes = std::map<char, int>;

template <class Items, class Format>
std::string joined(const Items& items, const char* separator, Format format) {
    std::string text;
    for (const auto& item : items)
        text += (text.empty() ? "" : separator) + std::string(format(item));
    return text;
}

const Form& form_of(std::string_view name) {
    for (const Form& form : builtins::forms()) {
        if (form.name == name) return form;
    }
    throw Error("no operation is called '" + std::string(name) + "'; there are " +
                joined(builtins::forms(), ", ", [](const Form& form) { return form.name; }));
}

char letter(const OperandForm& operand, std::size_t dimension) {
    return dimension < operand.shape.size() ? operand.shape[dimension] : '1';
}

/// The value of each letter, if the inputs agree on them and they are within the limits.
std::optional<Sizes> bind_sizes(const Form& form, const std::vector<ItemType>& inputs) {
    if (static_cast<int>(inputs.size()) != form.inputs) return std::nullopt;
    Sizes sizes{{'1', 1}};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        for (const std::size_t dimension : {0, 1}) {
            const char name = letter(form.operands[i], dimension);
            const int size = dimension == 0 ? inputs[i].rows : inputs[i].cols;
            if (size < 1 || size > max_size || sizes.emplace(name, size).first->second != size) {
                return std::nullopt;
            }
        }
    }
    if (sizes.count('m') > 0) sizes['k'] = std::min(sizes['m'], sizes['n']);
    return sizes;
}

/// The operands that the user sees, if `kernel` is of this operation and for the inputs' types.
std::optional<std::vector<Operand>> operands_for(const Form& form,
                                                 const std::vector<ItemType>& inputs,
                                                 const Sizes& sizes, const Operation& kernel) {
    const bool is_superset = kernel.name == form.superset;
    if (!is_superset && kernel.name != std::string_view(form.name)) return std::nullopt;
    std::vector<Operand> operands;
    for (std::size_t i = 0; i < form.operands.size(); ++i) {
        const OperandForm& wanted = form.operands[i];
        const int place = is_superset ? form.places[i] : static_cast<int>(i);
        const KernelOperand& compiled = kernel.kernel_operands[place];
        const ItemType type{compiled.type.scalar, sizes.at(letter(wanted, 0)),
                            sizes.at(letter(wanted, 1))};
        if (i < inputs.size() && type != inputs[i]) return std::nullopt;
        operands.push_back(
            {wanted.name, compiled.role, type, static_cast<int>(wanted.shape.size()), place});
    }
    return operands;
}

bool leaves_gpu_to_teams(const Form& form, const Operation& kernel) {
    std::size_t input_bytes = 0;
    for (int i = 0; i < form.inputs; ++i) input_bytes += kernel.kernel_operands[i].type.bytes();
    return cooperative::plan_of(form.name).prefers_gpu_teams(kernel.kernel_operands[0].type.rows,
                                                             static_cast<int>(input_bytes));
}

/// The operation that `kernel` gives, if the operands fit in it.
std::optional<Operation> fit(const Form& form, const std::vector<Operand>& operands,
                             const Operation& kernel) {
    Operation operation = kernel;
    operation.operands = operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        Operand& operand = operation.operands[i];
        KernelOperand& compiled = operation.kernel_operands[operand.place];
        compiled.has_unit_padding = form.operands[i].has_unit_padding;
        operand.by_column = letter(form.operands[i], 1) == 'c' && operand.type.cols > 1 &&
                            compiled.type.cols == 1 && !leaves_gpu_to_teams(form, kernel);
        if (operand.type.rows > compiled.type.rows ||
            (operand.type.cols > compiled.type.cols && !operand.by_column)) {
            return std::nullopt;
        }
        if (operand.by_column) operation.columns = operand.type.cols;
    }
    operation.lane_operands = operation.kernel_operands;
    return operation;
}

/// Teams take every size as it is.
Operation for_teams(const Form& form, const std::vector<Operand>& operands) {
    Operation operation;
    for (Operand operand : operands) {
        operand.place = static_cast<int>(operation.operands.size());
        operation.operands.push_back(operand);
        operation.kernel_operands.push_back({operand.role, operand.type});
    }
    builtins::give_to_teams(operation, cooperative::plan_of(form.name), builtins::Teams::on_both);
    return operation;
}

bool has_teams(const Form& form) { return cooperative::plan_of(form.name).tiles > 0; }

/// Padding and repeats both waste work in proportion to the bytes that the kernel handles.
std::size_t cost(const Operation& operation) {
    std::size_t bytes = 0;
    for (const KernelOperand& operand : operation.kernel_operands) bytes += operand.type.bytes();
    return bytes * operation.columns;
}

struct Choice {
    /// The user's; empty if no kernel is of this operation and type.
    std::vector<Operand> operands;
    std::optional<Operation> best;
};

Choice choose(const Form& form, const std::vector<ItemType>& inputs, const Sizes& sizes,
              const std::vector<Operation>& kernels) {
    Choice choice;
    for (const Operation& kernel : kernels) {
        const auto found = operands_for(form, inputs, sizes, kernel);
        if (!found) continue;
        choice.operands = *found;
        std::optional<Operation> candidate = fit(form, *found, kernel);
        if (candidate && (!choice.best || cost(*candidate) < cost(*choice.best)))
            choice.best = std::move(candidate);
    }
    return choice;
}

[[noreturn]] void refuse(const Form& form, const std::vector<ItemType>& inputs) {
    const Span<const OperandForm> wanted = input_forms(form.name);
    std::vector<ScalarType> types;
    for (const Operation& kernel : builtins::compiled()) {
        const ScalarType type = kernel.kernel_operands[0].type.scalar;
        if ((kernel.name == std::string_view(form.name) || kernel.name == form.superset) &&
            std::find(types.begin(), types.end(), type) == types.end()) {
            types.push_back(type);
        }
    }
    throw Error(std::string(form.name) + " cannot take " +
                joined(inputs, " with ", [](const ItemType& type) { return to_string(type); }) +
                "; it takes " +
                joined(wanted, " with ",
                       [](const OperandForm& operand) {
                           return std::string(operand.name) + " (" + letter(operand, 0) + "x" +
                                  letter(operand, 1) + ")";
                       }) +
                " in sizes 1 to " + std::to_string(has_teams(form) ? max_size : max_lane_size) +
                ", as " + joined(types, ", ", [](ScalarType type) { return to_string(type); }));
}

}  // namespace

std::vector<std::string_view> operation_names() {
    std::vector<std::string_view> names;
    for (const Form& form : builtins::forms()) names.emplace_back(form.name);
    return names;
}

Span<const OperandForm> input_forms(std::string_view name) {
    const Form& form = form_of(name);
    return {form.operands.data(), static_cast<std::size_t>(form.inputs), Memory::host};
}

Operation find_operation(std::string_view name, const std::vector<ItemType>& inputs) {
    const Form& form = form_of(name);
    const std::optional<Sizes> sizes = bind_sizes(form, inputs);
    if (!sizes) refuse(form, inputs);
    auto [operands, best] = choose(form, inputs, *sizes, builtins::compiled());
    if (best && leaves_gpu_to_teams(form, *best))
        builtins::give_to_teams(*best, cooperative::plan_of(name), builtins::Teams::on_gpu);
    if (!best && !operands.empty() && has_teams(form)) {
        best = for_teams(form, operands);
        if (const auto lanes = choose(form, inputs, *sizes, builtins::compiled_for_cpu()).best) {
            best->lane_operands = lanes->lane_operands;
            best->cpu = lanes->cpu;
        }
    }
    if (!best) refuse(form, inputs);
    best->name = form.name;
    const ops::MapParameters parameters{{inputs[0].rows, inputs[0].cols}};
    best->parameters.resize(builtins::parameter_bytes(name));
    std::memcpy(best->parameters.data(), &parameters, best->parameters.size());
    return *best;
}

}  // namespace sprat
