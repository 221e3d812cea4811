// Finds the built-in operation for a name and input types.
#include <algorithm>
#include <sprat/error.hpp>

#include "kernels/builtins.hpp"

namespace sprat {
namespace {

template <class Op>
Operation describe(int index) {
    Operation operation;
    operation.name = Op::builtin;
    Op::Signature::for_each([&](auto operand) {
        operation.operands.push_back({Op::operand_names[operand.index], operand.role,
                                      item_type_of<typename decltype(operand)::Item>()});
    });
    operation.cpu[0] = builtins::cpu_kernel<InstructionSet::baseline>(index);
#if defined(__x86_64__)
    // These tables are themselves compiled for their instruction sets.
    if (best_instruction_set() >= InstructionSet::avx2) {
        operation.cpu[1] = builtins::cpu_kernel<InstructionSet::avx2>(index);
    }
    if (best_instruction_set() >= InstructionSet::avx512) {
        operation.cpu[2] = builtins::cpu_kernel<InstructionSet::avx512>(index);
    }
#endif
    operation.cuda = builtins::cuda_kernels(index);
    return operation;
}

template <class... Ops>
std::vector<Operation> describe_all(builtins::List<Ops...> /*unused*/) {
    int index = 0;
    return {describe<Ops>(index++)...};
}

const std::vector<Operation>& all_operations() {
    static const auto* const operations = new std::vector(describe_all(builtins::All{}));
    return *operations;
}

std::vector<ItemType> input_types(const Operation& operation) {
    std::vector<ItemType> types;
    for (const Operand& operand : operation.operands) {
        if (operand.role == Role::input) types.push_back(operand.type);
    }
    return types;
}

const Operation* find_exact(std::string_view name, const std::vector<ItemType>& inputs) {
    for (const Operation& operation : all_operations()) {
        if (operation.name == name && input_types(operation) == inputs) return &operation;
    }
    return nullptr;
}

/// Serves a B of any width with the kernels for one column.
Operation by_column(Operation operation, int columns) {
    operation.columns = columns;
    for (auto operand = operation.operands.begin() + 1; operand != operation.operands.end();
         ++operand) {
        operand->type.cols = columns;
        operand->by_column = true;
    }
    return operation;
}

template <class Items, class Format>
std::string joined(const Items& items, const char* separator, Format format) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : separator) + format(item);
    return text;
}

}  // namespace

std::vector<std::string_view> operation_names() {
    std::vector<std::string_view> names;
    for (const Operation& operation : all_operations()) {
        if (std::find(names.begin(), names.end(), operation.name) == names.end()) {
            names.emplace_back(operation.name);
        }
    }
    return names;
}

Operation find_operation(std::string_view name, const std::vector<ItemType>& inputs) {
    if (const Operation* exact = find_exact(name, inputs)) return *exact;

    const std::vector<std::string_view> names = operation_names();
    if (std::find(names.begin(), names.end(), name) == names.end()) {
        throw Error("no operation is called '" + std::string(name) + "'; there are " +
                    joined(names, ", ", [](std::string_view known) { return std::string(known); }));
    }
    const bool takes_b = name == "invert_multiply";
    if (takes_b && inputs.size() == 2 && inputs[1].cols > 1 && inputs[1].cols <= max_columns) {
        const ItemType column{inputs[1].scalar, inputs[1].rows, 1};
        if (const Operation* narrow = find_exact(name, {inputs[0], column})) {
            return by_column(*narrow, inputs[1].cols);
        }
    }
    throw Error(std::string(name) + " cannot take " +
                joined(inputs, " with ", [](const ItemType& type) { return to_string(type); }) +
                "; it takes a square A of size 2 to 4, float32 or float64" +
                (takes_b ? ", and a B with as many rows and 1 to 64 columns" : ", and no B"));
}

}  // namespace sprat
