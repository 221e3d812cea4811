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
            if (size < 1 || size > (name == 'c' ? max_columns : max_size) ||
                sizes.emplace(name, size).first->second != size) {
                return std::nullopt;
            }
        }
    }
    if (sizes.count('m') > 0) sizes['k'] = std::min(sizes['m'], sizes['n']);
    return sizes;
}

/// The operation that `kernel` gives for these inputs, if they fit in it.
std::optional<Operation> fit(const Form& form, const std::vector<ItemType>& inputs,
                             const Sizes& sizes, const Operation& kernel) {
    const bool is_superset = kernel.name == form.superset;
    if (!is_superset && kernel.name != std::string_view(form.name)) return std::nullopt;
    Operation operation = kernel;
    operation.name = form.name;
    for (std::size_t i = 0; i < form.operands.size(); ++i) {
        const OperandForm& wanted = form.operands[i];
        const int place = is_superset ? form.places[i] : static_cast<int>(i);
        KernelOperand& compiled = operation.kernel_operands[place];
        compiled.has_unit_padding = wanted.has_unit_padding;
        const ItemType type{compiled.type.scalar, sizes.at(letter(wanted, 0)),
                            sizes.at(letter(wanted, 1))};
        const bool by_column = letter(wanted, 1) == 'c' && type.cols > 1 && compiled.type.cols == 1;
        if (type.rows > compiled.type.rows || (type.cols > compiled.type.cols && !by_column) ||
            (i < inputs.size() && type != inputs[i])) {
            return std::nullopt;
        }
        if (by_column) operation.columns = type.cols;
        operation.operands.push_back({wanted.name, compiled.role, type,
                                      static_cast<int>(wanted.shape.size()), place, by_column});
    }
    return operation;
}

/// Padding and repeats both waste work in proportion to the bytes that the kernel handles.
std::size_t cost(const Operation& operation) {
    std::size_t bytes = 0;
    for (const KernelOperand& operand : operation.kernel_operands) bytes += operand.type.bytes();
    return bytes * operation.columns;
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
    const bool has_columns = letter(wanted[wanted.size() - 1], 1) == 'c';
    throw Error(std::string(form.name) + " cannot take " +
                joined(inputs, " with ", [](const ItemType& type) { return to_string(type); }) +
                "; it takes " +
                joined(wanted, " with ",
                       [](const OperandForm& operand) {
                           return std::string(operand.name) + " (" + letter(operand, 0) + "x" +
                                  letter(operand, 1) + ")";
                       }) +
                " in sizes 1 to " + std::to_string(max_size) +
                (has_columns ? " and with 1 to 64 columns c" : "") + ", as " +
                joined(types, ", ", [](ScalarType type) { return to_string(type); }));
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
    std::optional<Operation> best;
    for (const Operation& kernel : builtins::compiled()) {
        std::optional<Operation> candidate = fit(form, inputs, *sizes, kernel);
        if (candidate && (!best || cost(*candidate) < cost(*best))) best = std::move(candidate);
    }
    if (!best) refuse(form, inputs);
    const ops::Parameters parameters{inputs[0].rows, inputs[0].cols};
    best->parameters.resize(sizeof parameters);
    std::memcpy(best->parameters.data(), &parameters, sizeof parameters);
    return *best;
}

}  // namespace sprat
