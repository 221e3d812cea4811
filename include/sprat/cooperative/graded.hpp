// A = VΛVᴴ for a covariance in mixed units, whose small eigenvalues `Eigh` would lose in the
// rounding of the large ones. Rotating the rows of its Cholesky factor until they are orthogonal
// keeps them.
#pragma once

#include <sprat/cooperative/cholesky.hpp>
#include <sprat/cooperative/sweeps.hpp>
#include <sprat/math/rotation.hpp>

namespace sprat::cooperative {

/// Small matrices are held to the accuracy that a lane gives them.
template <class Team>
constexpr int max_even_span = Team::width > 8 ? 1024 : 32;

/// Whether the diagonal is positive, and spans more than that.
template <class T, class Team>
SPRAT_INLINE bool is_graded(const Team& team, const Stored<RealOf<T>>& a,
                            Line<RealOf<T>, Team> diagonal) {
    using Real = RealOf<T>;
    team.for_each(a.rows(), [&](int i) { diagonal.set(i, real_part(a.template get<T>(i, i))); });
    const auto any_up_to = [&](Real limit) {
        return team.bits(0, a.rows(), [=](const auto& at) {
            return !(at.load(diagonal) > at.spread(limit));
        }) != 0;
    };
    return !any_up_to(0) && any_up_to(team.max(0, a.rows(), [=](const auto& at) {
        return at.load(diagonal);
    }) / max_even_span<Team>);
}

/// Returns whether it had to. `squares` has the squared length of each row.
template <class T, class Team>
SPRAT_INLINE bool orthogonalise(const typename Team::Member& member, Tile<T, Team> u, int size,
                                int p, int q, Line<RealOf<T>, Team> squares) {
    using Real = RealOf<T>;
    const auto sum = [&](auto term) {
        return member.sum(0, size,
                          [=](const auto& at) { return term(at.load(u[p]), at.load(u[q])); });
    };
    T coupling(sum([](auto x, auto y) { return math::real_product(x, y); }));
    if constexpr (is_complex<T>)
        coupling.imag = sum([](auto x, auto y) { return (x * conjugate(y)).imag; });
    const Real first = squares[p];
    const Real second = squares[q];
    if (!(rough_magnitude(coupling) > 4 * Limits<T>::epsilon * sqrt(first) * sqrt(second)))
        return false;
    const Real scale = normalizer(max(first, second)) * (Limits<T>::square_safe / 4);
    const math::Rotation<T> rotation(first * scale, coupling * scale, second * scale);
    member.for_lanes(0, size, [=](const auto& at) {
        const auto x = at.load(u[p]);
        const auto y = at.load(u[q]);
        at.store(u[p], multiply_add(at.spread(-rotation.sine), y, at.spread(rotation.cosine) * x));
        at.store(u[q], multiply_add(at.spread(conjugate(rotation.sine)), x,
                                    at.spread(rotation.cosine) * y));
    });
    squares.set(p, sum([](auto x, auto) { return squared_magnitude(x); }));
    squares.set(q, sum([](auto, auto y) { return squared_magnitude(y); }));
    return true;
}

/// Takes every pair of rows, in rounds in which no row has two partners. Returns whether any
/// turned.
template <class T, class Team>
SPRAT_INLINE bool sweep_pairs(const Team& team, Tile<T, Team> u, int size,
                              Line<RealOf<T>, Team> squares) {
    // One row stands still, and the others circle. If the size is odd, that one does not exist.
    const int circle = (size - 1) | 1;
    bool has_turned = false;
    SPRAT_ROLLED
    for (int round = 0; round < circle; ++round) {
        team.for_each((circle + 1) / 2, [&](int i) {
            const int p = round + i - (round + i < circle ? 0 : circle);
            const int q = i == 0 ? circle : round - i + (round < i ? circle : 0);
            if (q < size) has_turned |= orthogonalise<T, Team>({}, u, size, p, q, squares);
        });
    }
    return team.any_member(has_turned);
}

/// If A is graded and positive definite, leaves its parts where `Eigh` does and returns true.
template <class T, class Team>
SPRAT_TEAM_STEP bool decompose_if_graded(const Workspace<T, Team>& work,
                                         const Stored<RealOf<T>>& a) {
    const Team& team = work.team;
    const int size = a.rows();
    const auto u = work.template tile<0>();
    const auto values = work.reals(0);
    if (!is_graded<T>(team, a, values)) return false;
    load_hermitian(team, a, u);
    const Scales<RealOf<T>> scales = rescale(team, u, size, size, Limits<T>::square_safe);
    if (!scales.is_finite || !Cholesky<T, Team>(work, u, size).factor().is_definite) return false;
    team.for_each(size, [=](int row) {
        RealOf<T> square = 0;
        for (int col = row; col < size; ++col)
            square = add_real_product(u[row][col], u[row][col], square);
        values.set(row, square);
    });
    SPRAT_ROLLED
    for (int sweep = 1; sweep_pairs(team, u, size, values); ++sweep) {
        if (sweep == math::max_jacobi_sweeps) return false;
    }
    sort(team, values, size, padded(size), work.reals(2), work.indices(0), work.indices(1));
    finish_vectors(team, u, size, size, [](int, T sign) { return sign; });
    return team.max(0, size, [=](const auto& at) {
        at.store(values,
                 at.load(values) * at.spread(1 / scales.second) * at.spread(1 / scales.first));
        return at.load(values);
    }) < Limits<T>::infinity;
}

}  // namespace sprat::cooperative
