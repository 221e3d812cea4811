#include "kernels/overlap.hpp"

#include <algorithm>
#include <cstdlib>

namespace sprat::detail {
namespace {

using Axis = Footprint::Axis;

template <std::size_t Count>
std::array<Axis, Count> longest_stride_first(std::array<Axis, Count> axes) {
    std::sort(axes.begin(), axes.end(),
              [](const Axis& a, const Axis& b) { return a.stride > b.stride; });
    return axes;
}

/// Whether some Σ iₖ·strideₖ lies from `low` to `high`. It tries only the indices that the later
/// axes could complete, which for nested layouts are one or two.
bool reaches(const Axis* axis, const Axis* end, std::intptr_t low, std::intptr_t high,
             int& tries_left) {
    if (axis == end || axis->stride == 0) return low <= 0 && 0 <= high;
    const std::intptr_t stride = axis->stride;
    std::intptr_t last = 0;
    for (; axis != end && axis->stride == stride; ++axis) last += axis->last;
    std::intptr_t later_reach = 0;
    for (const Axis* later = axis; later != end; ++later)
        later_reach += later->last * later->stride;
    for (std::intptr_t i = (std::max<std::intptr_t>(low - later_reach, 0) + stride - 1) / stride;
         i <= last && i * stride <= high; ++i) {
        --tries_left;
        if (tries_left < 0 || reaches(axis, end, low - i * stride, high - i * stride, tries_left))
            return true;
    }
    return false;
}

}  // namespace

Footprint::Footprint(const ArrayView& view) {
    if (view.extent == 0) return;
    const bool is_packed = view.packing != Packing::none;
    const int rows = view.type.rows;
    axes_ = {Axis{view.col_step, (is_packed ? rows * (rows + 1) / 2 : view.type.cols) - 1},
             Axis{view.row_step, is_packed ? 0 : rows - 1},
             Axis{view.item_step, static_cast<std::intptr_t>(view.extent) - 1}};
    begin_ = reinterpret_cast<std::intptr_t>(view.data);
    width_ = static_cast<std::intptr_t>(view.type.entry_bytes());
    end_ = begin_ + width_;
    for (Axis& axis : axes_) {
        axis.stride *= axis.last > 0 ? static_cast<std::intptr_t>(view.type.part_bytes()) : 0;
        (axis.stride < 0 ? begin_ : end_) += axis.last * axis.stride;
        axis.stride = std::abs(axis.stride);
    }
}

bool Footprint::overlaps_itself() const {
    const std::array<Axis, 3> axes = longest_stride_first(axes_);
    std::intptr_t reach = width_;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        if (axis->last > 0 && axis->stride < reach) return true;
        reach += axis->last * axis->stride;
    }
    return false;
}

bool Footprint::touches(const Footprint& other) const {
    // Counting the other's indices down from its last piece puts all six on one side of the
    // equation.
    const auto axes = longest_stride_first<6>(
        {axes_[0], axes_[1], axes_[2], other.axes_[0], other.axes_[1], other.axes_[2]});
    const std::intptr_t distance = other.end_ - other.width_ - begin_;
    int tries_left = 1 << 16;
    return reaches(axes.data(), axes.data() + axes.size(), distance - width_ + 1,
                   distance + other.width_ - 1, tries_left);
}

}  // namespace sprat::detail
