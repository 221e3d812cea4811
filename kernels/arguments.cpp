#include "kernels/arguments.hpp"

#include <algorithm>
#include <sprat/error.hpp>

#include "kernels/overlap.hpp"

namespace sprat::detail {
namespace {

ArrayView transposed(ArrayView view) {
    std::swap(view.type.rows, view.type.cols);
    std::swap(view.row_step, view.col_step);
    return view;
}

bool are_identical(const ArrayView& a, const ArrayView& b) {
    return a.data == b.data && a.type == b.type && a.item_step == b.item_step &&
           a.packing == b.packing && !a.is_gathered && !b.is_gathered &&
           (a.type.rows == 1 || a.row_step == b.row_step) &&
           (a.type.cols == 1 || a.col_step == b.col_step);
}

void check_overlaps(const Operation& operation, Span<const ArrayView> views, Span<Status> status) {
    const auto refuse = [&](std::size_t index, const std::string& other) {
        throw Error(operand_label(operation, operation.operands[index].name) + " overlaps " +
                    other +
                    "; an output may share memory only with an input that it matches exactly");
    };
    const Footprint of_status(status);
    std::array<Footprint, max_operands> footprints;
    for (std::size_t i = 0; i < views.size(); ++i) footprints[i] = Footprint(views[i]);
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (overlap(footprints[i], of_status)) refuse(i, "the status array");
        if (overlap(Footprint(views[i].indices), of_status)) refuse(i, "the status array");
        const Role role = operation.operands[i].role;
        if (is_constant(role)) continue;
        if (footprints[i].overlaps_itself()) refuse(i, "itself");
        for (std::size_t j = 0; j < views.size(); ++j) {
            const Operand& other = operation.operands[j];
            const bool in_place = role == Role::output && is_constant(other.role) &&
                                  are_identical(views[i], views[j]);
            if ((j != i && !in_place && overlap(footprints[i], footprints[j])) ||
                overlap(footprints[i], Footprint(views[j].indices))) {
                refuse(i, std::string("'") + other.name + "'");
            }
        }
    }
}

}  // namespace

std::string operand_label(const Operation& operation, const char* name) {
    return std::string(operation.name) + ": operand '" + name + "'";
}

void check_arguments(const Operation& operation, Span<const ArrayView> views, Span<Status> status) {
    if (views.size() != operation.operands.size()) {
        throw Error(std::string(operation.name) + " takes " +
                    std::to_string(operation.operands.size()) + " operands, not " +
                    std::to_string(views.size()));
    }
    for (std::size_t i = 0; i < views.size(); ++i) {
        const ArrayView& view = views[i];
        const Operand& operand = operation.operands[i];
        const auto refuse = [&](const std::string& cause) {
            throw Error(operand_label(operation, operand.name) + cause);
        };
        if (view.type != operand.type) {
            refuse(" is " + to_string(view.type) + " but must be " + to_string(operand.type));
        }
        if (operand.role == Role::sum) {
            if (view.count() != 1) refuse(" is a sum, so it must be one matrix");
        } else if (view.count() != status.size()) {
            refuse(" has " + std::to_string(view.count()) + " items but the status array has " +
                   std::to_string(status.size()));
        }
        if (view.is_gathered && !is_constant(operand.role))
            refuse(" is written, so it cannot be gathered");
        if (view.packing != Packing::none &&
            (view.type.rows != view.type.cols || implementation_of(operation).goes_by_column(i))) {
            refuse(" cannot be packed");
        }
        if ((view.extent > 0 && view.data == nullptr) ||
            (!view.indices.empty() && view.indices.data() == nullptr)) {
            refuse(" is a null pointer");
        }
        if (reinterpret_cast<std::uintptr_t>(view.data) % view.type.part_bytes() != 0) {
            refuse(" is not aligned to its scalar type");
        }
    }
    if (!status.empty() && status.data() == nullptr) {
        throw Error(operand_label(operation, "status") + " is a null pointer");
    }
    check_overlaps(operation, views, status);
}

KernelArguments make_arguments(const Binding& binding, Span<const ArrayView> views,
                               Span<Status> status) {
    KernelArguments arguments{status.data(), status.size(), binding.columns,
                              false,         binding.team,  {}};
    for (std::size_t i = 0; i < views.size(); ++i) {
        const ArrayView& view = views[i];
        const KernelOperand& compiled = binding.operands[binding.places[i]];
        Access& access = arguments.operands[binding.places[i]];
        const bool is_exact = view.type == compiled.type && view.extent >= status.size();
        access = {view.data,
                  view.is_gathered ? view.indices.data() : nullptr,
                  view.extent,
                  view.item_step,
                  0,
                  view.entries(),
                  is_exact && view.is_dense(),
                  is_exact && !view.is_dense() && transposed(view).is_dense(),
                  compiled.structure.has_unit_padding};
        if (binding.by_column[i]) {
            access.column_step = view.col_step;
            access.entries.cols = 1;
        }
    }
    return arguments;
}

}  // namespace sprat::detail
