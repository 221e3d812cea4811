#pragma once

#include <sprat/detail/implementation.hpp>

namespace sprat::detail::cpu {

/// Moves one operand between any layout in the user's memory and the staged one of `LaneBlock`.
template <class Scalar>
class Mover {
public:
    void plan(const Access& access, const KernelOperand& operand, const CpuKernels& kernels);

    /// `items` has the address of each item; `count` is whole packs.
    void load(void* const* items, int count, Scalar* staged) const;
    /// As `load`, but a null address leaves that item out.
    void store(Scalar* staged, void* const* items, int count) const {
        kernels_->unstage(plan_, items, count, staged);
    }
    /// Writes the entries that the user's items lack. `load` leaves those alone.
    void pad(Scalar* staged, int count) const;
    /// Sets one of the user's items to NaN.
    void blank(Scalar* item) const;

private:
    void finish_hermitian(Scalar* staged, int count) const;

    // No initialisers: most movers are never planned.
    /// By increasing offset, as far as the layout allows.
    StagingPlan::Place places_[LaneBlock::max_operand_scalars];
    std::uint16_t runs_[LaneBlock::max_operand_scalars];
    std::uint16_t singles_[LaneBlock::max_operand_scalars];
    StagingPlan plan_;
    int place_count_;
    int group_;  // The items in a line.
    const Access* access_;
    const KernelOperand* operand_;
    const CpuKernels* kernels_;
};

}  // namespace sprat::detail::cpu
