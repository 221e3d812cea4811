#include "kernels/arguments.hpp"

#include <algorithm>
#include <cstdlib>
#include <sprat/error.hpp>

namespace sprat {
namespace {

/// The bytes that a view touches: `count` pieces of `width` bytes, `period` bytes apart.
struct Footprint {
    std::intptr_t begin = 0;
    std::intptr_t width = 0;
    std::intptr_t period = 0;
    std::intptr_t count = 0;

    std::intptr_t end() const { return begin + (count - 1) * period + width; }
};

struct Axis {
    std::intptr_t size;
    std::intptr_t stride;
};

/// Rows, columns and items, by increasing stride.
std::array<Axis, 3> sorted_axes(const ArrayView& view) {
    std::array<Axis, 3> axes{Axis{view.type.cols, view.col_step},
                             Axis{view.type.rows, view.row_step},
                             Axis{static_cast<std::intptr_t>(view.extent), view.item_step}};
    if (view.packing != Packing::none) {
        axes[0].size = view.type.rows * (view.type.rows + 1) / 2;
        axes[1].size = 1;
    }
    for (Axis& axis : axes) axis.stride = axis.size > 1 ? axis.stride : 0;
    std::sort(axes.begin(), axes.end(),
              [](const Axis& a, const Axis& b) { return std::abs(a.stride) < std::abs(b.stride); });
    return axes;
}

template <class Item>
Footprint footprint_of_span(Span<Item> items) {
    return {reinterpret_cast<std::intptr_t>(items.data()),
            static_cast<std::intptr_t>(items.size() * sizeof(Item)), 0, items.empty() ? 0 : 1};
}

Footprint footprint(const ArrayView& view) {
    if (view.extent == 0) return {};
    const auto bytes = static_cast<std::intptr_t>(view.type.part_bytes());
    const std::array<Axis, 3> axes = sorted_axes(view);
    Footprint result{reinterpret_cast<std::intptr_t>(view.data), bytes * view.type.parts(),
                     std::abs(axes[2].stride) * bytes, axes[2].size};
    for (const Axis& axis : axes) {
        const std::intptr_t reach = (axis.size - 1) * axis.stride * bytes;
        result.begin += std::min<std::intptr_t>(reach, 0);
        if (&axis != &axes[2]) result.width += std::abs(reach);
    }
    return result;
}

bool overlap(const Footprint& a, const Footprint& b) {
    if (a.count == 0 || b.count == 0 || a.end() <= b.begin || b.end() <= a.begin) return false;
    if (a.period != b.period || a.period == 0) return true;
    // Different members of one array of structs interleave without touching.
    const std::intptr_t offset = ((b.begin - a.begin) % a.period + a.period) % a.period;
    return offset < a.width || offset + b.width > a.period;
}

bool overlaps_itself(const ArrayView& view) {
    std::intptr_t reach = view.type.parts() - 1;
    for (const Axis& axis : sorted_axes(view)) {
        if (axis.size > 1 && std::abs(axis.stride) <= reach) return true;
        reach += (axis.size - 1) * std::abs(axis.stride);
    }
    return false;
}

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
    const Footprint of_status = footprint_of_span(status);
    std::array<Footprint, max_operands> footprints;
    std::transform(views.begin(), views.end(), footprints.begin(), footprint);
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (overlap(footprints[i], of_status)) refuse(i, "the status array");
        if (overlap(footprint_of_span(views[i].indices), of_status)) refuse(i, "the status array");
        const Role role = operation.operands[i].role;
        if (role < Role::state) continue;
        if (overlaps_itself(views[i])) refuse(i, "itself");
        for (std::size_t j = 0; j < views.size(); ++j) {
            const Operand& other = operation.operands[j];
            const bool in_place = role == Role::output && other.role < Role::state &&
                                  are_identical(views[i], views[j]);
            if ((j != i && !in_place && overlap(footprints[i], footprints[j])) ||
                overlap(footprints[i], footprint_of_span(views[j].indices))) {
                refuse(i, std::string("'") + other.name + "'");
            }
        }
    }
}

}  // namespace

std::string operand_label(const Operation& operation, const char* name) {
    return std::string(operation.name) + ": operand '" + name + "'";
}

const void* parameters_for(const Operation& operation, const void* given) {
    if (given != nullptr) return given;
    if (operation.parameters.empty())
        throw Error("the operation has no parameters; get it from operation_of(op)");
    return operation.parameters.data();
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
            if (view.count() != 1 || !view.is_dense())
                refuse(" is a sum, so it must be one dense, row-major matrix");
        } else if (view.count() != status.size()) {
            refuse(" has " + std::to_string(view.count()) + " items but the status array has " +
                   std::to_string(status.size()));
        }
        if (view.is_gathered && operand.role >= Role::state)
            refuse(" is written, so it cannot be gathered");
        if (view.packing != Packing::none &&
            (view.type.rows != view.type.cols || operation.goes_by_column(i))) {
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

KernelArguments make_arguments(const Operation& operation, const Binding& binding,
                               Span<const ArrayView> views, Span<Status> status) {
    KernelArguments arguments{status.data(), status.size(),  binding.columns,
                              false,         operation.team, {}};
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

}  // namespace sprat
