// A = VΛVᴴ, through a real tridiagonal matrix.
#pragma once

#include <sprat/cooperative/bisection.hpp>
#include <sprat/cooperative/tridiagonal_qr.hpp>

namespace sprat::cooperative {

/// Takes tile 0, the vectors, the indices and the reals. On the CPU it takes tile 1 too.
template <class T, class Team>
class Eigh {
public:
    using Real = RealOf<T>;

    SPRAT_INLINE Eigh(const Workspace<T, Team>& work, int size) : work_(work), size_(size) {}

    SPRAT_INLINE Status decompose(const Stored<Real>& a, bool wants_vectors) const {
        const Team& team = work_.team;
        const auto m = vectors();
        load_hermitian(team, a, m);
        const Scales<Real> scales = rescale(team, m, size_, size_, 1);
        if (!scales.is_finite) return Status::non_finite;
        const Tridiagonal<Real, Team> t{values(), work_.reals(1), size_};
        tridiagonalise(work_, t, taus());

        const auto d = t.diagonal;
        const auto e = t.couplings;
        const Real largest = team.max(
            0, size_, [=](const auto& at) { return max(abs(at.load(d)), abs(at.load(e))); });
        const Real scale = largest > 0 ? normalizer(largest) * tridiagonal_scale : 1;
        team.for_lanes(0, size_, [=](const auto& at) {
            at.overwrite(d, at.load(d) * at.spread(scale));
            at.overwrite(e, at.load(e) * at.spread(scale));
        });
        if (!attempt(t, wants_vectors)) {
            if (wants_vectors)
                multiply_reflectors(team, m, taus(), size_ - 1, 1, size_, size_, work_.vector(1));
            if (!diagonalise(work_, t, largest * scale * Limits<T>::epsilon, wants_vectors))
                return Status::not_converged;
            sort(team, d, size_, padded(size_), work_.reals(2), work_.indices(0), work_.indices(1));
            if (wants_vectors)
                finish_vectors(team, m, size_, size_, [](int, T sign) { return sign; });
        }
        const Real largest_value = team.max(0, size_, [=](const auto& at) {
            const auto value =
                at.load(d) * at.spread(1 / (scale * scales.second)) * at.spread(1 / scales.first);
            at.store(d, value);
            return abs(value);
        });
        return largest_value < Limits<T>::infinity ? Status::ok : Status::overflow;
    }

    /// In no order.
    SPRAT_INLINE Line<Real, Team> values() const { return work_.reals(0); }
    /// Vᴴ, with a row for each value.
    SPRAT_INLINE Tile<T, Team> vectors() const { return work_.template tile<0>(); }
    /// The place of each value in ascending order, and the value at each place.
    SPRAT_INLINE RowMap places() const { return {work_.indices(0)}; }
    SPRAT_INLINE RowMap order() const { return {work_.indices(1)}; }

private:
    SPRAT_INLINE Line<T, Team> taus() const { return work_.vector(0); }

    /// If it fails, T and the reflectors are as they were.
    SPRAT_TEAM_STEP bool attempt(Tridiagonal<Real, Team> t, bool wants_vectors) const {
        if constexpr (Bisection<T, Team>::is_quicker) {
            const Team& team = work_.team;
            Bisection<T, Team> pairs(work_, t);
            const auto tile = Held<T, Team>::is_in_registers ? vectors() : work_.template tile<1>();
            Held<T, Team> m(tile);
            if (!pairs.find_pairs(m) || (wants_vectors && !pairs.orthogonalise(m))) return false;
            team.for_lanes(
                0, size_, [&](const auto& at) { at.overwrite(values(), at.load(pairs.values())); });
            team.for_each(padded(size_),
                          [&](int i) { work_.indices(0)[i] = work_.indices(1)[i] = i; });
            if (!wants_vectors) return true;
            team.for_own_lanes(0, size_, [&](const auto& at) {
                SPRAT_ROLLED
                for (int k = size_ - 2; k >= 0; --k)
                    reflect_lane(at, m, vectors()[k], taus()[k], k + 1, size_);
                finish_column(at, m);
            });
            m.write(team, size_);
            pad_to_quads(team, tile, size_, size_);
            take_adjoint(team, tile, size_, vectors());
        }
        return Bisection<T, Team>::is_quicker;
    }

    /// As `finish_vectors`, for a vector that is a lane's column.
    template <class At>
    SPRAT_INLINE void finish_column(const At& at, Held<T, Team>& m) const {
        auto sum = at.spread(Real(0));
        Matrix<decltype(at.spread(T())), 1> largest{at.spread(T(0))};
        m.for_all_rows(size_, [&](int row) {
            const auto square = squared_magnitude(m.get(at, row));
            sum = sum + square;
            largest[0] = select(square > squared_magnitude(largest[0]), m.get(at, row), largest[0]);
        });
        const auto factor = math::sign_of_column(largest, 0) * inverse_sqrt(sum);
        m.for_all_rows(size_, [&](int row) { m.set(at, row, m.get(at, row) * factor); });
    }

    const Workspace<T, Team>& work_;
    int size_;
};

}  // namespace sprat::cooperative
