// The routines for products, inverses and factorisations.
//
// In every family, `operand(i)` gives a `Stored`. All inputs are read before any output is written,
// since they may be the same memory. After a failure, the caller sets the outputs to NaN.
#pragma once

#include <sprat/cooperative/cholesky.hpp>
#include <sprat/cooperative/gauss_jordan.hpp>
#include <sprat/cooperative/lu.hpp>
#include <sprat/cooperative/routine.hpp>
#include <sprat/math/log_determinant.hpp>

namespace sprat::cooperative {

/// `status`, unless B is not finite, which is the first thing to report.
template <class T, class Team>
SPRAT_INLINE Status with_input(const Team& team, Status status, const Stored<RealOf<T>>& b,
                               Tile<T, Team> m) {
    load(team, b, m);
    return is_finite(team, m, b.rows(), b.cols()) ? status : Status::non_finite;
}

/// Takes vector 0 and reals 1. Each member brings a pivot near one, so that their product
/// stays in range.
template <class T, class Team, class Factors, class Operands>
SPRAT_INLINE void store_determinant(const Workspace<T, Team>& work, const Factors& factors,
                                    Operands operand) {
    using Real = RealOf<T>;
    const int size = operand(0).rows();
    const auto fractions = work.vector(0);
    const auto exponents = work.reals(1);
    const Real parity = factors.parity();
    work.team.for_each(padded(size), [&](int k) {
        const T pivot = k < size ? factors.pivot(k) : T(1);
        const Real scale = normalizer(rough_magnitude(pivot));
        fractions.set(k, pivot * scale);
        exponents.set(k, math::binary_exponent(scale) + (k < size ? factors.scaling(k) : 0));
    });
    work.team.once([&] {
        Quad<T> products = filled<T, 4, 1>(T(1));
        Quad<Real> sums = zeros<Real, 4, 1>();
        SPRAT_ROLLED
        for (int first = 0; first < size; first += 4) {
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 4; ++i) products[i] = products[i] * fractions.quad(first)[i];
            sums = sums + exponents.quad(first);
        }
        math::Determinant<T> determinant(parity);
        determinant.multiply((products[0] * products[1]) * (products[2] * products[3]),
                             (sums[0] + sums[1]) + (sums[2] + sums[3]));
        operand(1).set(0, 0, determinant.sign());
        operand(2).set(0, 0, determinant.log_abs());
    });
}

/// Returns false if it wrote nothing.
template <class T, class Team, class Operands>
SPRAT_TEAM_STEP bool attempt_lu(const Workspace<T, Team>& work, Routine routine, Operands operand) {
    GaussJordan<T, Team> steps(work, operand(0).rows());
    const bool needs_inverse = routine != Routine::log_determinant;
    // In a narrower team, a second loop for the determinant would cost the inverse its registers.
    constexpr bool has_forward_loop = Team::width * sizeof(T) > 96 && Team::width > 16;
    if (has_forward_loop && !needs_inverse) {
        if (!steps.template eliminate<has_forward_loop>(operand(0), false)) return false;
    } else if (!steps.template eliminate<false>(operand(0), needs_inverse)) {
        return false;
    }
    if (routine == Routine::invert_multiply) return steps.solve(operand(1), operand(2));
    if (routine == Routine::invert) steps.store_inverse(operand(1));
    if (routine == Routine::log_determinant) store_determinant(work, steps, operand);
    return true;
}

/// Gauss-Jordan stores every entry at every step. As a matrix outgrows a CPU's first-level cache,
/// the blocks of `Lu` become quicker, though later for complex entries, which take more arithmetic.
/// For a solve, `Lu` can usually do without the inverse.
template <class T, class Team>
SPRAT_INLINE bool prefers_blocks(Routine routine, int size) {
    constexpr int weight = sizeof(T) / (is_complex<T> ? 4 : 1);
    return Team::threads == 1 &&
           (routine == Routine::invert_multiply
                ? size > 32
                : size * size * weight > (routine == Routine::invert ? 9000 : 11500));
}

template <class T, class Team, class Operands>
SPRAT_INLINE Status run_lu(const Workspace<T, Team>& work, Routine routine, Operands operand) {
    if constexpr (GaussJordan<T, Team>::is_quicker) {
        if (!prefers_blocks<T, Team>(routine, operand(0).rows()) &&
            attempt_lu(work, routine, operand))
            return Status::ok;
    }
    const Team& team = work.team;
    const int size = operand(0).rows();
    Lu<T, Team> lu(work, size);
    Status status = lu.factor(operand(0));
    if (status == Status::ok && routine != Routine::log_determinant)
        status = lu.check_regular(routine == Routine::invert);
    if (routine == Routine::invert_multiply) {
        const auto b = operand(1);
        const auto undo = work.reals(3);
        load(team, b, lu.columns(), lu.row_places());
        if (!normalize_columns(team, lu.columns(), size, b.cols(), undo)) return Status::non_finite;
        if (status != Status::ok) return status;
        lu.solve(b.cols());
        return lu.store_solution(operand(2), [=](const auto& at, auto entry, auto factor) {
            return times_both(entry, factor, at.load(undo));
        });
    }
    if (status != Status::ok) return status;
    if (routine == Routine::invert) {
        return lu.store_solution(
            operand(1), [](const auto&, auto entry, auto factor) { return entry * factor; });
    }
    store_determinant(work, lu, operand);
    return Status::ok;
}

/// A product that is finite has finite factors, so they are checked only if it is not.
template <class T, class Team, class Operands>
SPRAT_INLINE Status run_product(const Workspace<T, Team>& work, Operands operand) {
    const Team& team = work.team;
    const auto a = work.template tile<0>();
    const auto b = work.template tile<1>();
    const Shape shape{operand(0).rows(), operand(0).cols(), operand(1).cols()};
    const auto x = operand(2);
    if constexpr (Team::threads == 1) {
        if (Team::template StoredProduct<T>::run(operand(0), operand(1), x, a.data, b.data,
                                                 work.template tile<2>().data))
            return Status::ok;
        load(team, operand(0), a);
        load(team, operand(1), b);
    } else {
        team.start_load(operand(0), a);
        load(team, operand(1), b);
        pad_to_quads(team, a, shape.rows, shape.inner);
        if (Team::template StoredProduct<T>::run(team, shape, a, b, operand(1), x))
            return Status::ok;
    }
    return is_finite(team, a, shape.rows, shape.inner) &&
                   is_finite(team, b, shape.inner, shape.cols)
               ? Status::overflow
               : Status::non_finite;
}

template <class T, class Team, class Operands>
SPRAT_INLINE Status run_cholesky(const Workspace<T, Team>& work, Routine routine,
                                 Operands operand) {
    const Team& team = work.team;
    const int size = operand(0).rows();
    const auto u = work.template tile<0>();
    const bool has_b = routine == Routine::mahalanobis_squared;
    load(team, operand(0).lower().adjoint(), u);
    bool is_definite = false;
    if (has_b) {
        load_vector(team, operand(1), work.vector(0));
        const auto found = Cholesky<T, Team, Demand::regular>(work, u, size).factor(work.vector(0));
        is_definite = found.is_definite;
        if (is_definite && found.distance < Limits<T>::infinity) {
            team.once([&] { operand(2).set(0, 0, found.distance); });
            return Status::ok;
        }
    } else if (Cholesky<T, Team, Demand::positive_pivots>(work, u, size).factor().is_definite) {
        team.store(u, operand(1).adjoint(), {});
        return Status::ok;
    }
    load_hermitian(team, operand(0), u);
    const Status status = !is_finite(team, u, size, size) ? Status::non_finite
                          : is_definite                   ? Status::overflow
                                                          : Status::not_positive_definite;
    return has_b ? with_input(team, status, operand(1), u) : status;
}

}  // namespace sprat::cooperative
