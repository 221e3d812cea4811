// A = VΛVᴴ, through A = QTQᴴ and the eigenpairs of the real tridiagonal T.
#pragma once

#include <sprat/detail/teams/bisection.hpp>
#include <sprat/detail/teams/tridiagonal_qr.hpp>

namespace sprat::detail::teams {

template <class T, class Team>
class Eigh {
public:
    using Real = RealOf<T>;

    /// Whether the vectors grow in a tile of their own, for want of registers.
    static constexpr bool needs_spare_tile =
        works_column_by_column<T, Team> && !OwnColumns<T, Team>::is_in_registers;

    struct Lines {
        LineMemory<T, Team> taus;
        RealMemory<T, Team> couplings;
        union {
            ReductionLines<T, Team> reduction;
            typename Bisection<T, Team>::Lines bisection;
            LineMemory<T, Team> reflector;
            SweepLines<T, Team> sweeps;
            RealMemory<T, Team> sorting;
        };
    };

    /// `vectors` gets Vᴴ, with a row for each value.
    SPRAT_INLINE Eigh(Lines& lines, Spectrum<T, Team>& spectrum, Tile<T, Team> vectors,
                      Tile<T, Team> spare, int size)
        : lines_(lines), spectrum_(spectrum), vectors_(vectors), spare_(spare), size_(size) {}

    SPRAT_INLINE Status decompose(const Stored<Real>& a, bool wants_vectors) const {
        const auto m = vectors_;
        load_hermitian(team_, a, m);
        const Scales<Real> scales = rescale(team_, m, size_, size_, 1);
        if (!scales.is_finite) return Status::non_finite;
        const Tridiagonal<Real, Team> t{values(), lines_.couplings(), size_};
        tridiagonalise(team_, lines_.reduction, m, t, taus());

        const auto d = t.diagonal;
        const auto e = t.couplings;
        const Real largest = team_.max(
            0, size_, [=](const auto& at) { return max(abs(at.load(d)), abs(at.load(e))); });
        const Real scale = largest > 0 ? normalizer(largest) * tridiagonal_scale : 1;
        team_.for_lanes(0, size_, [=](const auto& at) {
            at.overwrite(d, at.load(d) * at.spread(scale));
            at.overwrite(e, at.load(e) * at.spread(scale));
        });
        if (!attempt(t, wants_vectors)) {
            if (wants_vectors)
                multiply_reflectors(team_, m, taus(), size_ - 1, 1, size_, size_,
                                    lines_.reflector());
            if (!diagonalise(team_, lines_.sweeps, m, t, largest * scale * Limits<T>::epsilon,
                             wants_vectors))
                return Status::not_converged;
            sort(team_, d, size_, padded(size_), lines_.sorting(), spectrum_.place_of,
                 spectrum_.order);
            if (wants_vectors)
                finish_vectors(team_, m, size_, size_, [](int, T sign) { return sign; });
        }
        const Real largest_value = team_.max(0, size_, [=](const auto& at) {
            const auto value =
                at.load(d) * at.spread(1 / (scale * scales.second)) * at.spread(1 / scales.first);
            at.store(d, value);
            return abs(value);
        });
        return largest_value < Limits<T>::infinity ? Status::ok : Status::overflow;
    }

private:
    SPRAT_INLINE Line<Real, Team> values() const { return spectrum_.values(); }
    SPRAT_INLINE Line<T, Team> taus() const { return lines_.taus(); }

    /// Bisection does more arithmetic than QR sweeps, but none of it is serial. If it fails, T and
    /// the reflectors are as they were.
    SPRAT_TEAM_STEP bool attempt(Tridiagonal<Real, Team> t, bool wants_vectors) const {
        if constexpr (works_column_by_column<T, Team>) {
            Bisection<T, Team> pairs(lines_.bisection, t);
            const auto tile = needs_spare_tile ? spare_ : vectors_;
            OwnColumns<T, Team> m(tile);
            if (!pairs.find_pairs(m) || (wants_vectors && !pairs.orthogonalise(m, spectrum_.order)))
                return false;
            team_.for_lanes(
                0, size_, [&](const auto& at) { at.overwrite(values(), at.load(pairs.values())); });
            team_.for_each(padded(size_),
                           [&](int i) { spectrum_.place_of[i] = spectrum_.order[i] = i; });
            if (!wants_vectors) return true;
            team_.for_own_lanes(0, size_, [&](const auto& at) {
                SPRAT_ROLLED
                for (int k = size_ - 2; k >= 0; --k)
                    reflect_lane(at, m, vectors_[k], taus()[k], k + 1, size_);
                finish_column(at, m);
            });
            m.write(team_, size_);
            pad_to_quads(team_, tile, size_, size_);
            take_adjoint(team_, tile, size_, vectors_);
        }
        return works_column_by_column<T, Team>;
    }

    /// As `finish_vectors`, for a vector that is a lane's column.
    template <class At>
    SPRAT_INLINE void finish_column(const At& at, OwnColumns<T, Team>& m) const {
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

    Team team_{};
    Lines& lines_;
    Spectrum<T, Team>& spectrum_;
    Tile<T, Team> vectors_;
    Tile<T, Team> spare_;
    int size_;
};

}  // namespace sprat::detail::teams
