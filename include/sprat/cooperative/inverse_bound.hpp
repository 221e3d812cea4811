// A bound on ‖(LU)⁻¹‖ from the elimination alone, which often saves computing the inverse.
//
// Lanes that have had their pivot go on eliminating, and so find L⁻¹ at no cost. The inverse of U's
// comparison matrix, which has −|uᵢⱼ| off the diagonal, is nowhere smaller than |U⁻¹|. That is
// close for covariances, and about 1.35ⁿ too high for Gaussian matrices.
#pragma once

#include <sprat/cooperative/product.hpp>

namespace sprat::cooperative {

/// Below this ‖L‖·‖(LU)⁻¹‖, rounding cannot have hidden that a matrix is singular.
template <class T>
constexpr RealOf<T> max_clear_condition = 0.1 / Limits<T>::epsilon;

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

template <class Real>
struct SquaredInverseNorms {
    Real of_lower;
    /// Or more.
    Real of_upper;
};

/// Row k of `rows` is the pivot's row over its pivot, with zero in place of that. `weight(at)` is
/// the column's weight in the norm of L⁻¹, over its squared pivot. Takes the reals 3 and 4.
template <class T, class Team, class Weight>
SPRAT_TEAM_STEP SquaredInverseNorms<RealOf<T>> bound_inverses(const Workspace<T, Team>& work,
                                                              Tile<T, Team> rows, const int* pivots,
                                                              int size, Weight weight) {
    using Real = RealOf<T>;
    const auto upper_sums = work.reals(3);
    const auto lower_squares = work.reals(4);
    work.team.for_lanes(0, size, [=](const auto& at) {
        at.overwrite(upper_sums, at.spread(Real(1)));
        at.overwrite(lower_squares, at.spread(Real(1)));
    });
    Real of_upper = 0;
    std::uint64_t used = 0;
    SPRAT_ROLLED
    for (int first = 0; first < size; first += 4) {
        Quad<Real> sums;
        std::uint64_t used_before[4];
        SPRAT_UNROLL_INNER
        for (int j = 0; j < 4; ++j) {
            const int pivot = pivots[first + j < size ? first + j : first];
            sums[j] = first + j < size ? upper_sums[pivot] : 0;
            SPRAT_UNROLL_INNER
            for (int i = 0; i < j; ++i)
                sums[j] = multiply_add(magnitude_bound(rows[first + i][pivot]), sums[i], sums[j]);
            used_before[j] = used;
            used |= std::uint64_t{1} << pivot;
        }
        of_upper += squared_norm(sums);
        work.team.for_lanes(0, size, [&](const auto& at) {
            auto sum = at.load(upper_sums);
            auto square = at.load(lower_squares);
            SPRAT_UNROLL_INNER
            for (int j = 0; j < 4; ++j) {
                const auto entry = at.load(rows[first + j]);
                sum = multiply_add(magnitude_bound(entry), at.spread(sums[j]), sum);
                square = select(at.is_among(used_before[j]), add_real_product(entry, entry, square),
                                square);
            }
            at.overwrite(upper_sums, sum);
            at.overwrite(lower_squares, square);
        });
    }
    return {
        work.team.sum(0, size, [=](const auto& at) { return at.load(lower_squares) * weight(at); }),
        of_upper};
}

}  // namespace sprat::cooperative
