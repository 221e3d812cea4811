// X = A⁻¹ or A⁻¹B the quick way, by Gauss-Jordan elimination with no scaling.
//
// With pivots chosen along the rows it is backward stable unless the factors grow, which is
// checked (Dekker and Hoffmann, "Rehabilitation of the Gauss-Jordan algorithm", 1989). Whatever it
// rejects goes to `Lu`. Each step moves all rows up by one and puts the pivot's row last, so that
// one loop body serves every step.
#pragma once

#include <sprat/detail/teams/own_columns.hpp>
#include <sprat/detail/teams/pivots.hpp>
#include <sprat/math/lu.hpp>

namespace sprat::detail::teams {

template <class T, class Team>
class GaussJordan {
public:
    using Real = RealOf<T>;

    struct Lines {
        Indices<Team> pivots, step_of;
        LineMemory<T, Team> scales;
    };

    SPRAT_INLINE GaussJordan(Lines& lines, Tile<T, Team> matrix, Tile<T, Team> columns, int size)
        : lines_(lines), matrix_(matrix), columns_(columns), size_(size), m_(matrix) {}

    /// Returns whether the steps were stable and A is clearly regular. For a determinant alone, it
    /// is enough that no pivot is so small as to suggest mixed units. `IsForward` does half the
    /// work, which serves only a determinant.
    template <bool IsForward>
    SPRAT_INLINE bool eliminate(const Stored<Real>& a, bool needs_inverse) {
        load(a);
        if (!take_steps<IsForward>()) return false;
        constexpr Real regular = math::max_quick_condition<T>(math::gauss_jordan_margin);
        constexpr Real unscaled = math::max_unscaled_condition<T>;
        const Real weight =
            squared_norm_ * (needs_inverse ? 1 / (regular * regular) : 1 / (unscaled * unscaled));
        return team_.sum(0, IsForward ? size_ : m_.height(size_), [&](const auto& at) {
            auto inverse = squared_magnitude(at.load(scales()));
            if (!IsForward && needs_inverse) inverse = inverse * squared_length(at);
            return multiply_add(select(at.is_before(size_), inverse, at.spread(Real(0))),
                                at.spread(weight), growth<IsForward>(at));
        }) < 1;
    }

    SPRAT_INLINE void store_inverse(const Stored<Real>& target) {
        const auto x = columns_;
        const int size = size_;
        if constexpr (OwnColumns<T, Team>::is_in_registers) {
            team_.for_lanes(0, size, [&](const auto& at) {
                write_column(x, step_of()[at.index], at, at.load(scales()));
            });
            team_.store(x, target, {step_of()});
        } else {
            team_.for_lanes(0, size, [&](const auto& at) {
                m_.for_all_rows(size,
                                [&](int k) { m_.set(at, k, m_.get(at, k) * at.load(scales())); });
            });
            team_.permute(matrix_, size, pivots(), x);
            team_.store(x, target, {});
        }
    }

    /// Returns false, with nothing written, if the solution is near either end of the range.
    SPRAT_INLINE bool solve(const Stored<Real>& b, const Stored<Real>& target) {
        const auto steps = columns_;
        const auto x = matrix_;
        load(b);
        team_.for_own_lanes(0, b.cols(), [&](const auto& at) {
            m_.with_height(size_, [&](int height) {
                int k = Team::threads == 1 ? solve_in_pairs(at, height) : 0;
                SPRAT_ROLLED
                for (; k < size_; ++k) {
                    const auto own = m_.get(at, 0) * inverse_pivot(at, k);
                    shift(at, height, steps[k], own, own);
                }
            });
        });
        const Real reach = squared_norm_ * team_.sum(0, b.cols(), [&](const auto& at) {
            return squared_length(at);
        });
        if (!(reach > Limits<T>::tiny && reach < Limits<T>::huge)) return false;
        if constexpr (OwnColumns<T, Team>::is_in_registers) {
            team_.for_lanes(0, b.cols(),
                            [&](const auto& at) { write_column(x, at.index, at, Real(1)); });
        }
        team_.store(x, target, {step_of()});
        return true;
    }

    // The determinant's factors, as `Lu` gives them.
    SPRAT_INLINE Real parity() const { return parity_of<Real>({pivots()}, size_); }
    SPRAT_INLINE T pivot(int k) const { return columns_[k][0]; }
    SPRAT_INLINE static Real scaling(int /*k*/) { return 0; }

private:
    SPRAT_INLINE Line<T, Team> scales() const { return lines_.scales(); }
    SPRAT_INLINE int* pivots() const { return lines_.pivots; }
    SPRAT_INLINE int* step_of() const { return lines_.step_of; }

    SPRAT_INLINE void load(const Stored<Real>& source) {
        team_.load(source, matrix_, {});
        m_.read(team_, size_, source.cols());
    }

    /// Going forward only, it drops each row that has given its pivot. Returns whether every column
    /// had one and A is far from both ends of the range.
    template <bool IsForward>
    SPRAT_INLINE bool take_steps() {
        const auto steps = columns_;
        const int size = size_;
        squared_norm_ = team_.sum(0, size, [&](const auto& at) { return squared_length(at); });
        std::uint64_t used = 0;
        if constexpr (Team::threads == 1) {
            step_on_cpu<IsForward>(used);
        } else {
            step_on_gpu<IsForward>(used);
        }
        constexpr Real safe = Limits<T>::square_safe;
        if (used != ~std::uint64_t{0} >> (64 - size) ||
            !(squared_norm_ < safe && squared_norm_ > 1 / safe))
            return false;
        team_.for_each(size, [&](int step) {
            step_of()[pivots()[step]] = step;
            scales().set(pivots()[step], -team_.reciprocal(steps[step][0]));
        });
        return true;
    }

    SPRAT_INLINE int search(std::uint64_t used) const {
        return find_pivot(team_, size_, used, [&](const auto& at) { return m_.get(at, 0); });
    }

    /// A CPU finds the next pivot while it takes a step, and does not wait for the column's copy.
    template <bool IsForward>
    SPRAT_INLINE void step_on_cpu(std::uint64_t& used) {
        for (int k = 0, pivot = search(used); k < size_; ++k) {
            const int height = IsForward ? size_ - k : size_;
            used |= std::uint64_t{1} << pivot;
            const int next = find_next_pivot(team_, size_, used, matrix_, pivot);
            keep_column(k, pivot, height);
            step<IsForward>(k, pivot, height, team_.reciprocal(matrix_[0][pivot]));
            pivot = next;
        }
    }

    /// A GPU has a loop for each height, so that the rows stay in registers.
    template <bool IsForward>
    SPRAT_INLINE void step_on_gpu(std::uint64_t& used) {
        int k = 0;
        const auto take_at_height = [&](int height) {
            const int end = IsForward ? size_ - height + m_.height_step : size_;
            SPRAT_ROLLED
            for (; k < end; ++k) {
                const int pivot = search(used);
                used |= std::uint64_t{1} << pivot;
                keep_column(k, pivot, height);
                step<IsForward>(k, pivot, height, team_.reciprocal(columns_[k].in_quad(0)));
            }
        };
        SPRAT_ROLLED
        do {  // NOLINT(bugprone-infinite-loop): the steps advance k.
            m_.template with_height<IsForward>(size_ - k, take_at_height);
        } while (IsForward && k < size_);
    }

    SPRAT_INLINE void keep_column(int k, int pivot, int height) const {
        team_.put(pivots()[k], pivot);
        m_.copy_column(team_, pivot, height, columns_[k]);
    }

    /// The pivot's column is left as it is, which is the inverse's column times −pivot.
    template <bool IsForward>
    SPRAT_INLINE void step(int k, int pivot, int height, T inverse) {
        team_.for_own_lanes(0, size_, [&, column = columns_[k]](const auto& at) {
            const auto own = m_.get(at, 0) * at.spread(inverse);
            const auto others = select(at.is(pivot), at.spread(T(0)), own);
            shift(at, height, column, others,
                  IsForward ? others : select(at.is(pivot), at.spread(T(-1)), own));
        });
    }

    template <class At>
    SPRAT_INLINE auto inverse_pivot(const At& at, int k) const {
        return at.spread(-scales()[pivots()[k]]);
    }

    /// A CPU is held up by its stores, so it repeats two steps on B in each pass. Returns how many
    /// steps that covers.
    template <class At>
    SPRAT_INLINE int solve_in_pairs(const At& at, int height) {
        const auto steps = columns_;
        int k = 0;
        for (; k + 1 < size_; k += 2) {
            const auto first = m_.get(at, 0) * inverse_pivot(at, k);
            const auto after_first = [&](int row) {
                return multiply_add(at.spread(steps[k][row + 1]), -first, m_.get(at, row + 1));
            };
            const auto second = after_first(0) * inverse_pivot(at, k + 1);
            const auto after_second = [&](int row, auto entry) {
                return multiply_add(at.spread(steps[k + 1][row + 1]), -second, entry);
            };
            m_.for_all_rows(height - 2, [&](int row) {
                m_.set(at, row, after_second(row, after_first(row + 1)));
            });
            m_.set(at, height - 2, after_second(height - 2, first));
            m_.set(at, height - 1, second);
        }
        return k;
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
            const auto square = squared_magnitude(at.load(columns_[k]));
            sum = IsForward
                      ? select(is_lower, multiply_add(square, lower_weight, sum), sum)
                      : multiply_add(square, select(is_lower, lower_weight, upper_weight), sum);
        }
        return sum;
    }

    Team team_{};
    Lines& lines_;
    Tile<T, Team> matrix_;
    /// Row k is the pivot's column as step k found it.
    Tile<T, Team> columns_;
    int size_;
    OwnColumns<T, Team> m_;
    Real squared_norm_ = 0;
};

}  // namespace sprat::detail::teams
