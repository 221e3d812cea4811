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
    std::array<Axis, 3> axes{Axis{view.type.cols, view.strides.col},
                             Axis{view.type.rows, view.strides.row},
                             Axis{static_cast<std::intptr_t>(view.count), view.strides.item}};
    for (Axis& axis : axes) axis.stride = axis.size > 1 ? axis.stride : 0;
    std::sort(axes.begin(), axes.end(),
              [](const Axis& a, const Axis& b) { return std::abs(a.stride) < std::abs(b.stride); });
    return axes;
}

Footprint footprint(const ArrayView& view) {
    const auto bytes = static_cast<std::intptr_t>(view.type.scalar_bytes());
    const std::array<Axis, 3> axes = sorted_axes(view);
    Footprint result{reinterpret_cast<std::intptr_t>(view.data), bytes,
                     std::abs(axes[2].stride) * bytes, axes[2].size};
    for (const Axis& axis : axes) {
        const std::intptr_t reach = (axis.size - 1) * axis.stride * bytes;
        result.begin += std::min<std::intptr_t>(reach, 0);
        if (&axis != &axes[2]) result.width += std::abs(reach);
    }
    return result;
}

bool overlap(const Footprint& a, const Footprint& b) {
    if (a.end() <= b.begin || b.end() <= a.begin) return false;
    if (a.period != b.period || a.period == 0) return true;
    // Different members of one array of structs interleave without touching.
    const std::intptr_t offset = ((b.begin - a.begin) % a.period + a.period) % a.period;
    return offset < a.width || offset + b.width > a.period;
}

bool overlaps_itself(const ArrayView& view) {
    std::intptr_t reach = 0;
    for (const Axis& axis : sorted_axes(view)) {
        if (axis.size > 1 && std::abs(axis.stride) <= reach) return true;
        reach += (axis.size - 1) * std::abs(axis.stride);
    }
    return false;
}

bool are_identical(const ArrayView& a, const ArrayView& b) {
    return a.data == b.data && a.type == b.type && a.strides.item == b.strides.item &&
           (a.type.rows == 1 || a.strides.row == b.strides.row) &&
           (a.type.cols == 1 || a.strides.col == b.strides.col);
}

void check_overlaps(const Operation& operation, Span<const ArrayView> views, Span<Status> status) {
    const auto refuse = [&](std::size_t index, const std::string& other) {
        throw Error(operand_label(operation, operation.operands[index].name) + " overlaps " +
                    other +
                    "; an output may share memory only with an input that it matches exactly");
    };
    const Footprint of_status{reinterpret_cast<std::intptr_t>(status.data()),
                              static_cast<std::intptr_t>(status.size()), 0, 1};
    std::array<Footprint, max_operands> footprints;
    std::transform(views.begin(), views.end(), footprints.begin(), footprint);
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (overlap(footprints[i], of_status)) refuse(i, "the status array");
        if (operation.operands[i].role == Role::input) continue;
        if (overlaps_itself(views[i])) refuse(i, "itself");
        for (std::size_t j = 0; j < views.size(); ++j) {
            const Operand& other = operation.operands[j];
            const bool in_place = other.role == Role::input && are_identical(views[i], views[j]);
            if (j != i && !in_place && overlap(footprints[i], footprints[j])) {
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
        if (view.count != status.size()) {
            refuse(" has " + std::to_string(view.count) + " items but the status array has " +
                   std::to_string(status.size()));
        }
        if (view.count > 0 && view.data == nullptr) refuse(" is a null pointer");
        if (reinterpret_cast<std::uintptr_t>(view.data) % view.type.scalar_bytes() != 0) {
            refuse(" is not aligned to its scalar type");
        }
    }
    if (status.empty()) return;
    if (status.data() == nullptr) {
        throw Error(operand_label(operation, "status") + " is a null pointer");
    }
    check_overlaps(operation, views, status);
}

KernelArguments make_arguments(const Operation& operation, Span<const ArrayView> views,
                               Span<Status> status) {
    KernelArguments arguments{{}, status.data(), status.size(), operation.columns};
    for (std::size_t i = 0; i < views.size(); ++i) {
        const ArrayView& view = views[i];
        const bool by_column = operation.operands[i].by_column;
        arguments.operands[i] = {view.data, view.strides, by_column ? view.strides.col : 0,
                                 view.is_dense() && !by_column};
    }
    return arguments;
}

}  // namespace sprat
