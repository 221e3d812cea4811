// The routines that start from A = VΛVᴴ.
#pragma once

#include <sprat/cooperative/eigh.hpp>
#include <sprat/cooperative/graded.hpp>
#include <sprat/cooperative/solves.hpp>
#include <sprat/math/eigh_map.hpp>

namespace sprat::cooperative {

/// Of any Hermitian matrix. A covariance keeps its small values.
template <class T, class Team>
SPRAT_INLINE Status decompose(const Workspace<T, Team>& work, const Eigh<T, Team>& parts,
                              const Stored<RealOf<T>>& a, bool wants_vectors) {
    if (is_graded(work, a) && decompose_graded<Demand::semidefinite>(work, a)) return Status::ok;
    return parts.decompose(a, wants_vectors);
}

/// VᴴBV with its columns in order, in place of Bᴴ in tile 1.
template <class T, class Team>
SPRAT_INLINE void transform(const Workspace<T, Team>& work, const Eigh<T, Team>& parts, int size) {
    const auto b = work.template tile<1>();
    const auto y = work.template tile<2>();
    const Shape shape{size, size, size};
    multiply_with<As::is>(
        work.team, shape, parts.vectors(), [=](const auto& at, int k) { return at.load(b[k]); },
        [=, places = parts.places()](const auto& at, int row, auto entry) {
            at.store(y[places[row]], entry);
        });
    take_adjoint(work.team, y, size);
    multiply<As::is>(work.team, shape, parts.vectors(), y, b);
}

template <class T, class Team, class Operands>
SPRAT_INLINE Status run_eigh(const Workspace<T, Team>& work, Routine routine, Operands operand) {
    const Team& team = work.team;
    const int size = operand(0).rows();
    const Eigh<T, Team> parts(work, size);
    Status status = decompose(work, parts, operand(0), routine != Routine::eigvalsh);
    const bool transforms = routine == Routine::eigh_transform;
    if (transforms) {
        const auto b = work.template tile<1>();
        status = with_input(team, status, operand(1).adjoint(), b);
        if (status != Status::ok) return status;
        transform(work, parts, size);
        status = conclude(team, b, operand(4), parts.order());
    }
    if (status != Status::ok) return status;

    const auto first = transforms ? operand(2) : operand(1);
    if (routine == Routine::smallest_eigenvector) {
        team.store(parts.vectors(), first.adjoint(), parts.order());
        return Status::ok;
    }
    team.for_each(size, [&](int k) { first.set(k, 0, parts.values()[parts.order()[k]]); });
    if (routine != Routine::eigvalsh)
        team.store(parts.vectors(), (transforms ? operand(3) : operand(2)).adjoint(),
                   parts.order());
    return Status::ok;
}

/// Stores Vᴴ's weighted product with itself, through tile 1.
template <class T, class Team, class Weight>
SPRAT_INLINE Status store_recomposed(const Workspace<T, Team>& work, Line<Weight, Team> weights,
                                     const Stored<RealOf<T>>& target) {
    const int size = target.rows();
    const auto vectors = work.template tile<0>();
    const auto x = work.template tile<1>();
    multiply_weighted(work.team, {size, size, size}, vectors, weights, vectors, x);
    if constexpr (!is_complex<Weight>) mirror_lower(work.team, x, size);
    return conclude(work.team, x, target);
}

template <class T, class Team, class Operands>
SPRAT_INLINE Status run_eigh_map(const Workspace<T, Team>& work, Operands operand, const Map& map) {
    using Real = RealOf<T>;
    const int size = operand(0).rows();
    const Eigh<T, Team> parts(work, size);
    const bool keeps_small_values = map.kind != Map::Kind::exp && is_graded(work, operand(0)) &&
                                    decompose_graded<Demand::regular>(work, operand(0));
    const Status status = keeps_small_values ? Status::ok : parts.decompose(operand(0), true);
    if (status != Status::ok) return status;

    const Real lowest = parts.values()[parts.order()[0]];
    const math::SpectrumMap<Real> f(map, size,
                                    max(abs(lowest), abs(parts.values()[parts.order()[size - 1]])));
    Verdict<Real> verdict;
    f.require_domain(lowest, verdict);
    // Reflections mix all rows, so they leave the rounding error of the largest value in every one.
    if (map.needs_nonzero())
        verdict.require(f.is_floored() || lowest > (keeps_small_values ? 0 : f.negligible()),
                        Status::singular);
    if (!verdict.is_ok()) return verdict.status();
    const auto mapped = work.reals(1);
    work.team.for_each(padded(size), [&](int k) {
        mapped.set(k, k < size ? f(parts.values()[k], parts.places()[k]) : 0);
    });
    return store_recomposed(work, mapped, operand(1));
}

/// For the user's function of one eigenvalue, which may return a complex number.
template <class T, class Team, class Operands, class Function>
SPRAT_INLINE Status run_eigh_map(const Workspace<T, Team>& work, Operands operand,
                                 const Function& f) {
    using Weight = decltype(f(RealOf<T>()));
    const int size = operand(0).rows();
    const Eigh<T, Team> parts(work, size);
    Status status = decompose(work, parts, operand(0), true);
    if (status != Status::ok) return status;
    const Line<Weight, Team> mapped{work.vector(0).data};
    work.team.for_each(padded(size),
                       [&](int k) { mapped.set(k, k < size ? f(parts.values()[k]) : Weight(0)); });
    if constexpr (is_complex<T> || !is_complex<Weight>) {
        return store_recomposed(work, mapped, operand(1));
    } else {
        for (int part = 0; part < 2 && status == Status::ok; ++part)
            status = store_recomposed(work, mapped.part(part),
                                      {operand(1).data + part, operand(1).entries, false});
        return status;
    }
}

}  // namespace sprat::cooperative
