#include "kernels/cpu/mover.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <limits>

namespace sprat::detail::cpu {

template <class Scalar>
void Mover<Scalar>::plan(const Access& access, const KernelOperand& operand,
                         const CpuKernels& kernels) {
    access_ = &access;
    operand_ = &operand;
    kernels_ = &kernels;
    group_ = kernels.line_bytes / static_cast<int>(sizeof(Scalar));
    const int parts = operand.type.parts();
    plan_ = {places_,         runs_, singles_, 0, 0, operand.type.rows * operand.type.cols * parts,
             access.item_step};

    const EntryLayout& entries = access.entries;
    const bool by_columns =
        entries.packing == Packing::none && std::abs(entries.row_step) < std::abs(entries.col_step);
    constexpr int run = StagingPlan::run_bytes / sizeof(Scalar);
    // The diagonal is crossed in whole runs.
    const bool takes_lower = operand.structure.is_hermitian && operand.role == Role::input &&
                             entries.packing == Packing::none;
    const int within_run = run / parts - 1;
    place_count_ = 0;
    for (int outer = 0; outer < (by_columns ? entries.cols : entries.rows); ++outer) {
        for (int inner = 0; inner < (by_columns ? entries.rows : entries.cols); ++inner) {
            const int row = by_columns ? inner : outer;
            const int col = by_columns ? outer : inner;
            if (takes_lower && col > (row | within_run)) continue;
            for (int part = 0; part < parts && !entries.is_mirrored(row, col); ++part) {
                places_[place_count_++] = {entries.offset(row, col) + part,
                                           (row * operand.type.cols + col) * parts + part};
            }
        }
    }

    for (int begin = 0, end = 0; begin < place_count_; begin = end) {
        ++end;
        while (end < place_count_ && places_[end].offset == places_[end - 1].offset + 1) ++end;
        int next = begin;
        for (; next + run <= end; next += run) runs_[plan_.run_count++] = next;
        if (next > begin && next < end) {
            // Overlapping the last run is cheaper than singles.
            runs_[plan_.run_count++] = end - run;
        } else {
            while (next < end) singles_[plan_.single_count++] = next++;
        }
    }
}

template <class Scalar>
void Mover<Scalar>::load(void* const* items, int count, Scalar* staged) const {
    kernels_->stage(plan_, items, count, staged);
    const Packing packing = access_->entries.packing;
    if (packing == Packing::upper ||
        (packing == Packing::lower && !operand_->structure.is_hermitian))
        finish_hermitian(staged, count);
}

template <class Scalar>
void Mover<Scalar>::finish_hermitian(Scalar* staged, int count) const {
    const int parts = operand_->type.parts();
    for (int first = 0; first < count; first += group_) {
        const auto line = [&](int row, int col) {
            return staged + first * plan_.lines +
                   (row * operand_->type.cols + col) * parts * group_;
        };
        for (int row = 0; row < access_->entries.rows; ++row) {
            for (int col = 0; col < access_->entries.cols; ++col) {
                if (!access_->entries.is_mirrored(row, col)) continue;
                const Scalar* const source = line(col, row);
                std::copy_n(source, group_, line(row, col));
                if (parts == 2)
                    std::transform(source + group_, source + 2 * group_, line(row, col) + group_,
                                   std::negate<>());
            }
        }
    }
}

template <class Scalar>
void Mover<Scalar>::pad(Scalar* staged, int count) const {
    const EntryLayout& entries = access_->entries;
    if (entries.rows == operand_->type.rows && entries.cols == operand_->type.cols) return;
    const int parts = operand_->type.parts();
    for (int first = 0; first < count; first += group_) {
        Scalar* const lines = staged + first * plan_.lines;
        std::fill_n(lines, plan_.lines * group_, Scalar{0});
        for (int i = entries.rows; operand_->structure.has_unit_padding && i < operand_->type.rows;
             ++i) {
            std::fill_n(lines + i * (operand_->type.cols + 1) * parts * group_, group_, Scalar{1});
        }
    }
}

template <class Scalar>
void Mover<Scalar>::blank(Scalar* item) const {
    for (int i = 0; i < place_count_; ++i)
        item[places_[i].offset] = std::numeric_limits<Scalar>::quiet_NaN();
}

template class Mover<float>;
template class Mover<double>;

}  // namespace sprat::detail::cpu
