// Chooses each back end's kernel for a built-in operation.
#include <algorithm>
#include <optional>

#include "kernels/catalogue.hpp"
#include "kernels/compiled.hpp"

namespace sprat::detail {
namespace {

/// How the operands reach a kernel for one item in each lane or thread, if they fit in it.
std::optional<Binding> fit(const CatalogueEntry& entry, const std::vector<Operand>& operands,
                           const CatalogueEntry& compiled, Sizes sizes) {
    if (compiled.number != entry.number && compiled.number != entry.superset) return std::nullopt;
    Binding binding;
    for (const Operand& operand : compiled.operands_for(operands[0].type.scalar, sizes))
        binding.operands.push_back({operand.role, operand.type});
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (compiled.number != entry.number) binding.places[i] = entry.places[i];
        const ItemType& type = operands[i].type;
        KernelOperand& own = binding.operands[binding.places[i]];
        own.structure = entry.operands[i].structure;
        if (type.rows > own.type.rows) return std::nullopt;
        if (type.cols <= own.type.cols) continue;
        if (entry.operands[i].letter(1) != 'c' || own.type.cols > 1 ||
            own.type.rows > max_rows_by_column)
            return std::nullopt;
        binding.by_column[i] = true;
        binding.columns = type.cols;
    }
    return binding;
}

/// Padding and repeats both waste work in proportion to the bytes that the kernel handles.
std::size_t cost(const Binding& binding) {
    std::size_t bytes = 0;
    for (const KernelOperand& operand : binding.operands) bytes += operand.type.bytes();
    return bytes * binding.columns;
}

/// The cheapest kernel for lanes or threads, or else the narrowest team.
template <class Kernels>
Bound<Kernels> choose(const CatalogueEntry& entry, const std::vector<Operand>& operands,
                      Part<Kernels> (*const (&parts)[2])()) {
    Bound<Kernels> team{exact_binding(operands, entry.routine), {}};
    int team_width = max_size + 1;
    std::optional<Bound<Kernels>> best;
    for (const auto part : parts) {
        for (const Compiled<Kernels>& row : part != nullptr ? part() : Part<Kernels>()) {
            if (row.operation != row.any_routine) {
                const auto binding =
                    fit(entry, operands, catalogue_entries()[row.operation], row.sizes);
                if (binding && (!best || cost(*binding) < cost(*best)))
                    best = {*binding, row.kernels};
            } else if (row.sizes.n >= team.team.size && row.sizes.n < team_width) {
                team_width = row.sizes.n;
                team.kernels = row.kernels;
            }
        }
    }
    return best.value_or(team);
}

}  // namespace

Operation builtin_operation(int number, const FamilyKernels& kernels, ScalarType scalar,
                            Sizes sizes) {
    const CatalogueEntry& entry = catalogue_entries()[number];
    const std::vector<Operand> operands = entry.operands_for(scalar, sizes);
    if (!entry.takes(scalar, sizes)) {
        std::vector<ItemType> inputs(entry.inputs.size());
        for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = operands[i].type;
        refuse_inputs(entry, inputs);
    }
    Implementation own{&entry,
                       entry.parameters_for({operands[0].type.rows, operands[0].type.cols}),
                       {},
                       choose(entry, operands, kernels.gpu)};
    for (int set = 0; set < instruction_set_count; ++set) {
        // Even a part's table is compiled for its instruction set.
        const bool is_usable =
            kernels.cpu[set][0] != nullptr && set <= static_cast<int>(best_instruction_set());
        own.cpu[set] = is_usable ? choose(entry, operands, kernels.cpu[set]) : own.cpu[set - 1];
    }
    return {entry.name, operands, std::move(own)};
}

}  // namespace sprat::detail
