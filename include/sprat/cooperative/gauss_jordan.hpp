// The quick way to an inverse or a solution: Gauss-Jordan elimination with no scaling.
//
// With pivots chosen along the rows it is backward stable unless the factors grow, which is
// checked. Whatever it rejects goes to `Lu`. Each step moves all rows up by one and puts the
// pivot's row last, so that one loop body serves every step.
#pragma once

#include <sprat/cooperative/held.hpp>
#include <sprat/cooperative/pivots.hpp>
#include <sprat/math/lu.hpp>

namespace sprat::cooperative {

/// Takes tiles 0 and 1, vector 0 and both indices.
template <class T, class Team>
class GaussJordan {
public:
    using Real = RealOf<T>;
    /// In shared memory, the blocks of `Lu` are quicker.
    static constexpr bool is_quicker = Held<T, Team>::is_in_registers || Team::threads == 1;

    SPRAT_INLINE GaussJordan(const Workspace<T, Team>& work, int size)
        : work_(work), size_(size), m_(work.template tile<0>()) {}

    /// Returns whether the steps were stable and A is clearly regular. For a determinant alone, it
    /// is enough that no pivot is so small as to suggest mixed units. `IsForward` does half the
    /// work, which serves only a determinant.
    template <bool IsForward>
    SPRAT_INLINE bool eliminate(const Stored<Real>& a, bool needs_inverse) {
        load(a);
        if (!take_steps<IsForward>()) return false;
        const Real weight =
            squared_norm_ * (needs_inverse ? 1 / (max_condition * max_condition)
                                           : 1 / (mixed_units_above * mixed_units_above));
        return work_.team.sum(0, IsForward ? size_ : m_.height(size_), [&](const auto& at) {
            auto inverse = squared_magnitude(at.load(scales()));
            if (!IsForward && needs_inverse) inverse = inverse * squared_length(at);
            return multiply_add(select(at.is_before(size_), inverse, at.spread(Real(0))),
                                at.spread(weight), growth<IsForward>(at));
        }) < 1;
    }

    SPRAT_INLINE void store_inverse(const Stored<Real>& target) {
        const Team& team = work_.team;
        const auto x = columns();
        const int size = size_;
        if constexpr (Held<T, Team>::is_in_registers) {
            team.for_lanes(0, size, [&](const auto& at) {
                write_column(x, step_of()[at.index], at, at.load(scales()));
            });
            team.store(x, target, {step_of()});
        } else {
            team.for_lanes(0, size, [&](const auto& at) {
                m_.for_all_rows(size,
                                [&](int k) { m_.set(at, k, m_.get(at, k) * at.load(scales())); });
            });
            team.permute(work_.template tile<0>(), size, pivots(), x);
            team.store(x, target, {});
        }
    }

    /// Returns false, with nothing written, if the solution is near either end of the range.
    SPRAT_INLINE bool solve(const Stored<Real>& b, const Stored<Real>& target) {
        const Team& team = work_.team;
        const auto steps = columns();
        const auto x = work_.template tile<0>();
        load(b);
        team.for_own_lanes(0, b.cols(), [&](const auto& at) {
            m_.with_height(size_, [&](int height) {
                const auto inverse = [&](int k) { return at.spread(-scales()[pivots()[k]]); };
                int k = 0;
                // A CPU is held up by its stores, so it takes two steps in each pass.
                for (; Team::threads == 1 && k + 1 < size_; k += 2) {
                    const auto first = m_.get(at, 0) * inverse(k);
                    const auto after_first = [&](int row) {
                        return multiply_add(at.spread(steps[k][row + 1]), -first,
                                            m_.get(at, row + 1));
                    };
                    const auto second = after_first(0) * inverse(k + 1);
                    const auto after_second = [&](int row, auto entry) {
                        return multiply_add(at.spread(steps[k + 1][row + 1]), -second, entry);
                    };
                    m_.for_all_rows(height - 2, [&](int row) {
                        m_.set(at, row, after_second(row, after_first(row + 1)));
                    });
                    m_.set(at, height - 2, after_second(height - 2, first));
                    m_.set(at, height - 1, second);
                }
                SPRAT_ROLLED
                for (; k < size_; ++k) {
                    const auto own = m_.get(at, 0) * inverse(k);
                    shift(at, height, steps[k], own, own);
                }
            });
        });
        const Real reach = squared_norm_ * team.sum(0, b.cols(), [&](const auto& at) {
            return squared_length(at);
        });
        if (!(reach > Limits<T>::tiny && reach < Limits<T>::huge)) return false;
        if constexpr (Held<T, Team>::is_in_registers) {
            team.for_lanes(0, b.cols(),
                           [&](const auto& at) { write_column(x, at.index, at, Real(1)); });
        }
        team.store(x, target, {step_of()});
        return true;
    }

    // As for `Lu`.
    SPRAT_INLINE Real parity() const { return parity_of<Real>({pivots()}, size_); }
    SPRAT_INLINE T pivot(int k) const { return columns()[k][0]; }
    SPRAT_INLINE static Real scaling(int /*k*/) { return 0; }

private:
    static constexpr Real singular_above = 0.01 / Limits<T>::epsilon;
    static constexpr Real mixed_units_above = math::max_unscaled_condition<T>;
    static constexpr Real max_condition =
        singular_above < mixed_units_above ? singular_above : mixed_units_above;

    /// Row k is the pivot's column as step k found it.
    SPRAT_INLINE Tile<T, Team> columns() const { return work_.template tile<1>(); }
    SPRAT_INLINE Line<T, Team> scales() const { return work_.vector(0); }
    SPRAT_INLINE int* pivots() const { return work_.indices(0); }
    SPRAT_INLINE int* step_of() const { return work_.indices(1); }

    SPRAT_INLINE void load(const Stored<Real>& source) {
        work_.team.load(source, work_.template tile<0>(), {});
        m_.read(work_.team, size_, source.cols());
    }

    /// Going forward only, it drops each row that has given its pivot. Returns whether every column
    /// had one and A is far from both ends of the range.
    template <bool IsForward>
    SPRAT_INLINE bool take_steps() {
        const Team& team = work_.team;
        const auto steps = columns();
        const int size = size_;
        squared_norm_ = team.sum(0, size, [&](const auto& at) { return squared_length(at); });
        std::uint64_t used = 0;
        int k = 0;
        const auto search = [&] {
            return find_pivot(team, size, used, [&](const auto& at) { return m_.get(at, 0); });
        };
        int next_pivot = Team::threads == 1 ? search() : 0;
        const auto take_at_height = [&](int height) {
            const int end = IsForward ? size - height + m_.height_step : size;
            SPRAT_ROLLED
            for (; k < end; ++k) {
                const int pivot = Team::threads == 1 ? next_pivot : search();
                used |= std::uint64_t{1} << pivot;
                if constexpr (Team::threads == 1)
                    next_pivot =
                        find_next_pivot(team, size, used, work_.template tile<0>(), 0, pivot);
                team.put(pivots()[k], pivot);
                m_.copy_column(team, pivot, height, steps[k]);
                // A CPU need not wait for the copy.
                const T inverse = team.reciprocal(
                    Team::threads == 1 ? work_.template tile<0>()[0][pivot] : steps[k].in_quad(0));
                // The pivot's column is left as it is, which is the inverse's column times −pivot.
                team.for_own_lanes(0, size, [&](const auto& at) {
                    const auto own = m_.get(at, 0) * at.spread(inverse);
                    const auto others = select(at.is(pivot), at.spread(T(0)), own);
                    shift(at, height, steps[k], others,
                          IsForward ? others : select(at.is(pivot), at.spread(T(-1)), own));
                });
            }
        };
        SPRAT_ROLLED
        do {  // NOLINT(bugprone-infinite-loop): the steps advance k.
            m_.template with_height<IsForward>(size - k, take_at_height);
        } while (IsForward && k < size);
        constexpr Real safe = Limits<T>::square_safe;
        if (used != ~std::uint64_t{0} >> (64 - size) ||
            !(squared_norm_ < safe && squared_norm_ > 1 / safe))
            return false;
        team.for_each(size, [&](int step) {
            step_of()[pivots()[step]] = step;
            scales().set(pivots()[step], -team.reciprocal(steps[step][0]));
        });
        return true;
    }

    template <class At>
    SPRAT_INLINE auto squared_length(const At& at) const {
        auto sum = at.spread(Real(0));
        m_.for_all_rows(m_.height(size_), [&](int row) {
            sum = add_real_product(m_.get(at, row), m_.get(at, row), sum);
        });
        return sum;
    }

    template <class At, class Value>
    SPRAT_INLINE void shift(const At& at, int height, Line<T, Team> column, Value own, Value last) {
        m_.for_all_rows(height, [&](int row) {
            if (row == 0) return;
            m_.set(at, row - 1,
                   multiply_add(at.spread(column.in_quad(row)), -own, m_.get(at, row)));
        });
        m_.set(at, height - 1, last);
    }

    /// From registers, where the rows have ended up last, to a column of a tile.
    template <class At, class Scale>
    SPRAT_INLINE void write_column(Tile<T, Team> x, int col, const At& at, Scale scale) const {
        m_.with_height(size_, [&](int height) {
            const Tile<T, Team> shifted{x[size_ - height].from(col).data};
            m_.for_all_rows(height, [&](int row) {
                if (row >= height - size_) shifted[row].set(0, m_.get(at, row) * scale);
            });
        });
    }

    /// A lane's share of what the factors may grow to. A step's column has L's entries first, and
    /// those of U⁻¹ last.
    template <bool IsForward, class At>
    SPRAT_INLINE auto growth(const At& at) const {
        const auto size = static_cast<Real>(size_);
        const auto lower_weight = at.spread(Team::reciprocal(2 * size * squared_norm_));
        const auto upper_weight = at.spread(Team::reciprocal(2 * size * size));
        auto sum = at.spread(Real(0));
        SPRAT_UNROLL_BY_FOUR
        for (int k = 0; k < size_; ++k) {
            const auto is_lower = at.is_before(size_ - k);
            const auto square = squared_magnitude(at.load(columns()[k]));
            sum = IsForward
                      ? select(is_lower, multiply_add(square, lower_weight, sum), sum)
                      : multiply_add(square, select(is_lower, lower_weight, upper_weight), sum);
        }
        return sum;
    }

    const Workspace<T, Team>& work_;
    int size_;
    Held<T, Team> m_;
    Real squared_norm_ = 0;
};

}  // namespace sprat::cooperative
