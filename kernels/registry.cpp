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

/// Where each of an operation's operands is among a kernel's, if that kernel serves it.
std::optional<Binding> places_in(const builtins::Shape& kernel, const Form& form,
                                 ScalarType scalar) {
    if (kernel.operands[0].type.scalar != scalar ||
        (kernel.name != form.name && kernel.name != form.superset))
        return std::nullopt;
    Binding binding{kernel.operands};
    if (kernel.name == form.superset)
        std::copy(form.places.begin(), form.places.end(), binding.places.begin());
    return binding;
}

/// The operands that the user sees; none unless the operation takes the inputs' types. The CPU has
/// a kernel for each that it does.
std::vector<Operand> operands_for(const Form& form, const std::vector<ItemType>& inputs,
                                  const Sizes& sizes) {
    for (const builtins::Shape& kernel : builtins::compiled_for_cpu()) {
        const std::optional<Binding> binding = places_in(kernel, form, inputs[0].scalar);
        if (!binding) continue;
        std::vector<Operand> operands;
        for (std::size_t i = 0; i < form.operands.size(); ++i) {
            const OperandForm& wanted = form.operands[i];
            const KernelOperand& compiled = kernel.operands[binding->places[i]];
            const ItemType type{compiled.type.scalar, sizes.at(letter(wanted, 0)),
                                sizes.at(letter(wanted, 1))};
            if (i < inputs.size() && type != inputs[i]) return {};
            operands.push_back(
                {wanted.name, compiled.role, type, static_cast<int>(wanted.shape.size())});
        }
        return operands;
    }
    return {};
}

/// Nothing, unless the operands fit in the kernel.
std::optional<Binding> fit(const builtins::Shape& kernel, const Form& form,
                           const std::vector<Operand>& operands) {
    std::optional<Binding> binding = places_in(kernel, form, operands[0].type.scalar);
    for (std::size_t i = 0; binding && i < operands.size(); ++i) {
        const ItemType& type = operands[i].type;
        KernelOperand& compiled = binding->operands[binding->places[i]];
        compiled.structure = form.operands[i].structure;
        if (type.rows > compiled.type.rows) return std::nullopt;
        if (type.cols <= compiled.type.cols) continue;
        if (letter(form.operands[i], 1) != 'c' || compiled.type.cols > 1 ||
            compiled.type.rows > max_rows_by_column)
            return std::nullopt;
        binding->by_column[i] = true;
        binding->columns = type.cols;
    }
    return binding;
}

/// Padding and repeats both waste work in proportion to the bytes that the kernel handles.
std::size_t cost(const Binding& binding) {
    std::size_t bytes = 0;
    for (const KernelOperand& operand : binding.operands) bytes += operand.type.bytes();
    return bytes * binding.columns;
}

/// Sets the binding and the code to those of the cheapest kernel. Returns false if none fits, and
/// then the binding is for teams, which take every size as it is.
template <class Code>
bool choose(const std::vector<builtins::Compiled<Code>>& kernels, const Form& form,
            const std::vector<Operand>& operands, Binding& binding, Code& code) {
    for (const builtins::Compiled<Code>& kernel : kernels) {
        std::optional<Binding> candidate = fit(kernel, form, operands);
        if (!candidate || (!binding.operands.empty() && cost(binding) <= cost(*candidate)))
            continue;
        binding = std::move(*candidate);
        code = kernel.code;
    }
    if (!binding.operands.empty()) return true;
    for (const Operand& operand : operands)
        binding.operands.push_back({operand.role, operand.type});
    return false;
}

bool has_teams(const Form& form) { return cooperative::plan_of(form.name).tiles > 0; }

[[noreturn]] void refuse(const Form& form, const std::vector<ItemType>& inputs) {
    const Span<const OperandForm> wanted = input_forms(form.name);
    std::vector<ScalarType> types;
    for (const builtins::Shape& kernel : builtins::compiled_for_cpu()) {
        const ScalarType type = kernel.operands[0].type.scalar;
        if (places_in(kernel, form, type) &&
            std::find(types.begin(), types.end(), type) == types.end())
            types.push_back(type);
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
    Operation operation;
    operation.name = form.name;
    operation.operands = operands_for(form, inputs, *sizes);
    if (operation.operands.empty()) refuse(form, inputs);
    const bool fits_lanes = choose(builtins::compiled_for_cpu(), form, operation.operands,
                                   operation.on_cpu, operation.cpu);
    const bool fits_threads = choose(builtins::compiled_for_gpu(), form, operation.operands,
                                     operation.on_gpu, operation.cuda);
    if (!fits_lanes || !fits_threads) {
        if (!has_teams(form)) refuse(form, inputs);
        builtins::give_to_teams(operation, !fits_lanes, !fits_threads);
    }
    const ops::MapParameters parameters{{inputs[0].rows, inputs[0].cols}};
    operation.parameters.resize(builtins::parameter_bytes(name));
    std::memcpy(operation.parameters.data(), &parameters, operation.parameters.size());
    return operation;
}

}  // namespace sprat
