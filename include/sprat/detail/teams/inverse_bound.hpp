// A bound on ‖(LU)⁻¹‖ from the elimination alone, which often saves computing the inverse.
//
// Lanes that have had their pivot go on eliminating, and so find L⁻¹ at no cost. The inverse of U's
// comparison matrix, which has −|uᵢⱼ| off the diagonal, is nowhere smaller than |U⁻¹|. That is
// close for covariances, and about 1.35ⁿ too high for Gaussian matrices (Higham, "Accuracy and
// Stability of Numerical Algorithms", 2002, section 8.3).
#pragma once

#include <sprat/detail/teams/product.hpp>

namespace sprat::detail::teams {

/// At least |x|, and at most 9% more.
template <class T>
SPRAT_INLINE auto magnitude_bound(T x) {
    if constexpr (is_complex<T>) {
        return multiply_add(min(abs(x.real), abs(x.imag)), math::literal<RealOf<T>>(0.4143),
                            max(abs(x.real), abs(x.imag)));
    } else {
        return abs(x);
    }
}

/// Four steps of the recurrence sₖ = (1 + Σᵢ|uᵢₖ|·sᵢ) / uₖₖ, whose s bounds the column sums of
/// |U⁻¹|. `sums` has what the earlier rows gave to the four columns `col(k)`.
template <class T, class Team, class Col, class Divide>
SPRAT_INLINE Quad<RealOf<T>> finish_bounds(Tile<T, Team> u, int first, Quad<RealOf<T>> sums,
                                           Col col, Divide divide) {
    SPRAT_UNROLL_INNER
    for (int k = 0; k < 4; ++k) {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < k; ++i)
            sums[k] = multiply_add(magnitude_bound(u[first + i][col(k)]), sums[i], sums[k]);
        sums[k] = divide(k, sums[k]);
    }
    return sums;
}

/// Adds what those four rows give to a lane's column.
template <class At, class T, class Team>
SPRAT_INLINE void pass_on_bounds(const At& at, Tile<T, Team> u, int first,
                                 const Quad<RealOf<T>>& sums, Line<RealOf<T>, Team> later) {
    auto sum = at.load(later);
    SPRAT_UNROLL_INNER
    for (int k = 0; k < 4; ++k)
        sum = multiply_add(magnitude_bound(at.load(u[first + k])), at.spread(sums[k]), sum);
    at.overwrite(later, sum);
}

template <class T, class Team>
struct InverseBoundLines {
    RealMemory<T, Team> weights, upper_sums, lower_squares;
};

/// At least ‖L⁻¹W‖²·‖U⁻¹‖². Row k of `rows` is the pivot's row over its pivot, with zero in place
/// of that. `lines.weights` has each column's entry of W², over its squared pivot.
template <class T, class Team>
SPRAT_TEAM_STEP RealOf<T> bound_inverses(const Team& team, InverseBoundLines<T, Team>& lines,
                                         Tile<T, Team> rows, const int* pivots, int size) {
    using Real = RealOf<T>;
    const auto upper_sums = lines.upper_sums();
    const auto lower_squares = lines.lower_squares();
    team.for_lanes(0, size, [=](const auto& at) {
        at.overwrite(upper_sums, at.spread(Real(1)));
        at.overwrite(lower_squares, at.spread(Real(1)));
    });
    Real of_upper = 0;
    std::uint64_t used = 0;
    SPRAT_ROLLED
    for (int first = 0; first < size; first += 4) {
        const auto pivot = [=](int j) { return pivots[first + j < size ? first + j : first]; };
        Quad<Real> sums;
        std::uint64_t used_before[4];
        SPRAT_UNROLL_INNER
        for (int j = 0; j < 4; ++j) {
            sums[j] = first + j < size ? upper_sums[pivot(j)] : 0;
            used_before[j] = used;
            used |= std::uint64_t{1} << pivot(j);
        }
        sums = finish_bounds(rows, first, sums, pivot, [](int, Real sum) { return sum; });
        of_upper += squared_norm(sums);
        team.for_lanes(0, size, [&](const auto& at) {
            auto square = at.load(lower_squares);
            SPRAT_UNROLL_INNER
            for (int j = 0; j < 4; ++j) {
                const auto entry = at.load(rows[first + j]);
                square = select(at.is_among(used_before[j]), add_real_product(entry, entry, square),
                                square);
            }
            pass_on_bounds(at, rows, first, sums, upper_sums);
            at.overwrite(lower_squares, square);
        });
    }
    return of_upper * team.sum(0, size, [=, weights = lines.weights()](const auto& at) {
        return at.load(lower_squares) * at.load(weights);
    });
}

}  // namespace sprat::detail::teams
