#pragma once

#include <sprat/operation.hpp>

namespace sprat::cpu {

/// Moves one operand between any layout in the user's memory and the staged one of `LaneBlock`.
/// Runs of adjacent scalars move through small transposes, and the rest one by one.
template <class Scalar>
class Mover {
public:
    static constexpr int group = LaneBlock::line_bytes / sizeof(Scalar);

    void plan(const Access& access, const KernelOperand& operand);

    /// `items` has the address of each item; `count` is whole tiles.
    void load(Scalar* const* items, int count, Scalar* staged) const;
    /// As `load`, but a null address leaves that item out.
    void store(const Scalar* staged, Scalar* const* items, int count) const;
    /// Writes the entries that the user's items lack. `load` leaves those alone.
    void pad(Scalar* staged, int count) const;
    /// Sets one of the user's items to NaN.
    void blank(Scalar* item) const;

private:
    static constexpr int width = 16 / sizeof(Scalar);
    static constexpr int max_scalars = 2 * max_item_entries;

    /// A scalar's offset in the user's item, and in a staged group.
    struct Place {
        std::ptrdiff_t offset;
        int line;
    };

    int staged_index(int item) const { return item / group * group_scalars_ + item % group; }
    void finish_hermitian(Scalar* staged, int count) const;

    // No initialisers: most movers are never planned.
    Place places_[max_scalars];       // By increasing offset, as far as the layout allows.
    std::uint8_t runs_[max_scalars];  // Each the first of `width` places with adjacent offsets.
    std::uint8_t singles_[max_scalars];
    int place_count_;
    int run_count_;
    int single_count_;
    int group_scalars_;
    const Access* access_;
    const ItemType* type_;
};

}  // namespace sprat::cpu
