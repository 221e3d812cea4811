// A = UᴴU, four rows at a time (Golub and Van Loan, "Matrix Computations", 2013, section 4.2), with
// the scaling and the verdict of `math::Cholesky`.
//
// `Demand::regular` needs U⁻ᴴ. It grows in the lower triangle, by the same steps, in the lanes that
// the factor has finished with. Where the team's tuning prefers, those lanes are skipped, and the
// comparison matrix's bound on U⁻ᴴ is tried first.
#pragma once

#include <sprat/detail/teams/inverse_bound.hpp>
#include <sprat/math/cholesky.hpp>
#include <sprat/math/semidefinite.hpp>

namespace sprat::detail::teams {

using math::Demand;

template <class T, class Team>
struct CholeskyLines {
    RealMemory<T, Team> scales, inverse_diagonal, pivots;
    union {
        /// For `Demand::regular`: the bounds on the inverse.
        RealMemory<T, Team> row_sums;
        /// For `Demand::semidefinite`: the scaled diagonal.
        RealMemory<T, Team> variances;
    };
};

/// Works in place, from the upper triangle.
template <class T, class Team, Demand Wanted>
class Cholesky {
public:
    using Real = RealOf<T>;

    struct Finding {
        /// False too if the matrix is not finite.
        bool is_definite;
        /// bᴴA⁻¹b.
        Real distance;
    };

    SPRAT_INLINE Cholesky(CholeskyLines<T, Team>& lines, Tile<T, Team> matrix, int size)
        : u_(matrix),
          scales_(lines.scales()),
          inverse_diagonal_(lines.inverse_diagonal()),
          pivots_(lines.pivots()),
          row_sums_(lines.row_sums()),
          variances_(lines.variances()),
          size_(size) {}

    /// Overwrites `b`, if there is one.
    SPRAT_TEAM_STEP Finding factor(Line<T, Team> b = {}) const {
        const int end = padded(size_);
        team_.for_each(end, [*this](int i) { scales_.set(i, real_part(u_[i][i])); });
        team_.for_lanes(0, end, [*this, b](const auto& at) {
            const auto variance = at.load(scales_);
            const auto scale = normalizer(sqrt(abs(variance)));
            at.store(scales_, scale);
            if constexpr (bounds_inverse) at.overwrite(row_sums_, at.spread(Real(1)));
            if constexpr (floors_pivots) at.overwrite(variances_, variance * scale * scale);
            if (b.data != nullptr) at.store(b, at.load(b) * scale);
        });
        Finding found{true, 0};
        Real bound = 0;
        SPRAT_ROLLED
        for (int first = 0; first < end; first += 4) {
            subtract_earlier_rows(first);
            finish_rows(first, b, found);
            if constexpr (bounds_inverse) bound += bound_rows(first);
        }
        if constexpr (bounds_inverse)
            found.is_definite =
                bound < math::max_inverse_trace<T> || inverse_trace() < math::max_inverse_trace<T>;
        if constexpr (grows_inverse) {
            found.is_definite = team_.sum(0, end, [*this](const auto& at) {
                return this->unscale(at);
            }) < math::max_inverse_trace<T>;
        } else {
            team_.for_lanes(0, end, [*this](const auto& at) { this->unscale(at); });
        }
        return found;
    }

private:
    static constexpr bool grows_inverse =
        Wanted == Demand::regular && !Team::Tuning::template bounds_inverse_first<Real>;
    static constexpr bool bounds_inverse = Wanted == Demand::regular && !grows_inverse;
    static constexpr bool floors_pivots = Wanted == Demand::semidefinite;

    SPRAT_INLINE void subtract_earlier_rows(int first) const {
        team_.for_many_lanes(
            grows_inverse ? 0 : first, padded(size_), [*this, first](const auto& at) {
                const auto zero = at.spread(T(0));
                const auto is_factor = !at.is_before(first);
                auto rows = load_rows(at, u_, first);
                SPRAT_UNROLL_INNER
                for (int i = 0; i < 4; ++i) {
                    rows[i] = select(is_factor, rows[i], zero) * at.spread(-scales_[first + i]) *
                              at.load(scales_);
                }
                accumulate<As::adjoint>(
                    at, u_, first, at.first_if_all_before(first) & ~3, first,
                    [&](int k) {
                        if (!grows_inverse) return at.load(u_[k]);
                        return select(is_factor || at.is_before(k + 1), at.load(u_[k]), zero);
                    },
                    rows);
                // A subtraction leaves no −0.
                SPRAT_UNROLL_INNER
                for (int i = 0; i < 4; ++i) at.store(u_[first + i], zero - rows[i]);
            });
    }

    /// The pivot to use for this row, as `Wanted` decides.
    SPRAT_INLINE Real judge_pivot(int row, Real pivot, [[maybe_unused]] Finding& found) const {
        using Rule = math::SemidefiniteLimits<T>;
        if constexpr (Wanted != Demand::regular) {
            const Real variance = floors_pivots ? max(variances_.in_quad(row), Real(1)) : 0;
            const Real least = floors_pivots ? -Rule::tolerance * variance : Limits<T>::tiny;
            found.is_definite &= row >= size_ || (pivot >= least && pivot < Limits<T>::infinity);
            if constexpr (floors_pivots) return max(pivot, Rule::least_pivot * variance);
        }
        return pivot;
    }

    /// Every member factors the block on the diagonal for itself.
    SPRAT_INLINE void finish_rows(int first, Line<T, Team> b, Finding& found) const {
        Matrix<T, 4> block = block_at<As::is>(u_, first, first);
        Quad<T> white = b.data != nullptr ? b.quad(first) : zeros<T, 4, 1>();
        Quad<Real> pivots;
        Quad<Real> inverses;
        SPRAT_UNROLL_INNER
        for (int k = 0; k < 4; ++k) {
            pivots[k] = judge_pivot((first & ~3) + k, real_part(block(k, k)), found);
            inverses[k] = first + k < size_ ? Team::inverse_root(pivots[k]) : 0;
            // What is known exactly stays so.
            if (floors_pivots && variances_.quad(first)[k] == 0) pivots[k] = 0;
            white[k] = white[k] * inverses[k];
            SPRAT_UNROLL_INNER
            for (int i = 3; i > k; --i) {
                block(k, i) = block(k, i) * inverses[k];
                const T factor = -conjugate(block(k, i));
                white[i] = multiply_add(factor, white[k], white[i]);
                SPRAT_UNROLL_INNER
                for (int j = i; j < 4; ++j)
                    block(i, j) = multiply_add(factor, block(k, j), block(i, j));
            }
        }
        team_.for_lanes(grows_inverse ? 0 : first, padded(size_), [&](const auto& at) {
            auto rows = load_rows(at, u_, first);
            SPRAT_UNROLL_INNER
            for (int k = 0; k < 4; ++k) {
                const auto is_pivot = at.is(first + k);
                rows[k] = select(is_pivot, at.spread(T(1)), rows[k]) * at.spread(inverses[k]);
                SPRAT_UNROLL_INNER
                for (int i = k + 1; i < 4; ++i) {
                    rows[i] = multiply_add(at.spread(-conjugate(block(k, i))), rows[k],
                                           select(is_pivot, at.spread(T(0)), rows[i]));
                }
            }
            store_rows(at, u_, first, rows);
            if (b.data == nullptr) return;
            auto rest = at.load(b);
            SPRAT_UNROLL_INNER
            for (int k = 0; k < 4; ++k)
                rest = multiply_add(conjugate(rows[k]), at.spread(-white[k]), rest);
            at.store(b, rest);
        });
        SPRAT_UNROLL_INNER
        for (int k = 0; k < 4; ++k) {
            Team::put(pivots_, first + k, pivots[k]);
            Team::put(inverse_diagonal_, first + k, inverses[k]);
        }
        found.distance += squared_norm(white);
    }

    /// At least these rows' part of ‖U⁻ᴴ‖².
    SPRAT_INLINE Real bound_rows(int first) const {
        const Quad<Real> sums = finish_bounds(
            u_, first, row_sums_.quad(first), [=](int k) { return first + k; },
            [&](int k, Real sum) { return sum * inverse_diagonal_[first + k]; });
        team_.for_lanes(first + 4, padded(size_),
                        [&](const auto& at) { pass_on_bounds(at, u_, first, sums, row_sums_); });
        return squared_norm(sums);
    }

    SPRAT_TEAM_STEP Real inverse_trace() const {
        alignas(Team::alignment) Real room[Team::width * Tile<T, Team>::pitch];
        const Tile<T, Team> x{room};
        team_.for_lanes(0, size_, [*this, x](const auto& at) {
            for_rows(0, padded(size_),
                     [&](int row) { at.overwrite(x[row], unit_entry<T>(at, row)); });
        });
        team_.for_many_lanes(0, size_, [*this, x](const auto& at) {
            substitute<Direction::forward, As::adjoint>(at, u_, size_, x, [&](int row, auto entry) {
                return entry * at.spread(inverse_diagonal_[row]);
            });
        });
        return team_.sum(0, size_,
                         [*this, x](const auto& at) { return squared_column_norm(at, x, size_); });
    }

    /// Leaves U alone in a lane's column, and returns the squared norm of what was below it.
    template <class At>
    SPRAT_INLINE auto unscale(const At& at) const {
        const auto scale = at.load(scales_);
        const auto root = sqrt(at.load(pivots_));
        auto trace = root * at.spread(Real(0));
        change_rows(at, u_, 0, padded(size_), [&](int row, auto entry) {
            const auto is_inverse = at.is_before(row + 1);
            trace = select(is_inverse, add_real_product(entry, entry, trace), trace);
            return select(is_inverse, unit_entry<T>(at, row) * root, entry) *
                   inverse_power_of_two(scale);
        });
        return trace;
    }

    Team team_{};
    Tile<T, Team> u_;
    Line<Real, Team> scales_;
    Line<Real, Team> inverse_diagonal_;
    Line<Real, Team> pivots_;
    Line<Real, Team> row_sums_;
    Line<Real, Team> variances_;
    int size_;
};

/// A ← A + lift·diag(A). The smallest normal number makes up for variances that underflowed.
template <class T, class Team>
SPRAT_INLINE void lift_diagonal(const Team& team, Tile<T, Team> m, int size, RealOf<T> lift) {
    team.for_each(size, [=](int i) {
        const auto variance = real_part(m[i][i]);
        m[i].set(i, T(multiply_add(lift, variance, variance) + Limits<T>::tiny));
    });
}

/// Factors the covariance that `fill()` puts in the tile, by the rule of `math::Semidefinite`.
/// Returns the lift that it needed, which is over `max_lift` if it failed.
template <class T, class Team, class Fill>
SPRAT_INLINE RealOf<T> factor_semidefinite(CholeskyLines<T, Team>& lines, Tile<T, Team> m, int size,
                                           RealOf<T> max_lift, Fill fill) {
    RealOf<T> lift = 0;
    SPRAT_ROLLED
    while (lift <= max_lift) {
        fill();
        if (lift > 0) lift_diagonal(Team{}, m, size, lift);
        if (Cholesky<T, Team, Demand::semidefinite>(lines, m, size).factor().is_definite) break;
        lift = math::SemidefiniteLimits<T>::next_lift(lift);
    }
    return lift;
}

}  // namespace sprat::detail::teams
