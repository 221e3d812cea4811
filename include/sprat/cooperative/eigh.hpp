// A = VΛVᴴ, by reduction to a real tridiagonal matrix and QR sweeps.
#pragma once

#include <sprat/cooperative/householder.hpp>
#include <sprat/cooperative/sweeps.hpp>

namespace sprat::cooperative {

/// Takes tile 0, both vectors, both indices and the reals up to 7.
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
        reduce();
        if (wants_vectors) multiply_reflectors(team, m, size_ - 1, 1, size_, size_, work_.vector(0), m);

        const auto d = values();
        const auto e = couplings();
        const Real largest = team.max(0, size_, [=](const auto& at) {
            return max(abs(at.load(d)), abs(at.load(e)));
        });
        const Real scale = largest > 0 ? normalizer(largest) * sweep_scale : 1;
        if (!iterate(scale, largest * scale * Limits<T>::epsilon, wants_vectors))
            return Status::not_converged;
        sort(team, d, size_, padded(size_), work_.reals(2), work_.indices(0), work_.indices(1));
        if (wants_vectors) finish_vectors(team, m, size_, size_, [](int, T sign) { return sign; });
        const Real largest_value = team.max(0, size_, [=](const auto& at) {
            const auto value = at.load(d) * at.spread(1 / (scale * scales.second)) *
                               at.spread(1 / scales.first);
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
    /// Entries from ε times this up to eight times this can be multiplied eight at a time.
    static constexpr Real sweep_scale = 1 << 10;

    SPRAT_INLINE Line<Real, Team> couplings() const { return work_.reals(1); }

    SPRAT_TEAM_STEP void reduce() const {
        const Team& team = work_.team;
        const auto m = vectors();
        const auto v = work_.vector(0);
        const auto w = work_.vector(1);
        const auto d = values();
        const auto e = couplings();
        const int size = size_;
        SPRAT_ROLLED
        for (int first = 1; first < size; ++first) {
            const Reflector<T> h = make_reflector(team, m[first - 1], first, size, v);
            // A ← A − vwᴴ − wvᴴ, where w = τAv − |τ|²(vᴴAv)v/2.
            const Real curvature = team.sum(first, size, [=](const auto& at) {
                const auto product = conjugate(combine_rows(at, v, m, first, size));
                at.store(w, product);
                return math::real_product(at.load(v), product);
            });
            team.for_lanes(0, padded(size), [=](const auto& at) {
                const auto entry =
                    multiply_add(at.spread(-squared_magnitude(h.tau) * curvature / 2), at.load(v),
                                 at.spread(h.tau) * at.load(w));
                at.store(w, select(at.is_before(first) || !at.is_before(size), at.spread(T(0)), entry));
                at.store(e, select(at.is(first - 1), at.spread(h.beta), at.load(e)));
            });
            team.for_many_lanes(first, size, [=](const auto& at) {
                const auto own_v = -conjugate(at.load(v));
                const auto own_w = -conjugate(at.load(w));
                change_rows(at, m, first & ~3, size, [&](int row, auto entry) {
                    return multiply_add(at.spread(v.quad(row & ~3)[row & 3]), own_w,
                                        multiply_add(at.spread(w.quad(row & ~3)[row & 3]), own_v, entry));
                });
            });
        }
        team.for_each(size, [=](int i) {
            d.set(i, real_part(m[i][i]));
            if (i == size - 1) e.set(i, 0);
        });
    }

    SPRAT_TEAM_STEP bool iterate(Real scale, Real negligible, bool wants_vectors) const {
        const Team& team = work_.team;
        const auto d = values();
        const auto e = couplings();
        const auto pivots = work_.reals(2);
        const auto lengths = work_.reals(3);
        const auto cosines = work_.reals(4);
        const auto sines = work_.reals(5);
        const auto old_d = work_.reals(6);
        std::uint64_t coupled = team.bits(0, size_, [=](const auto& at) {
            at.store(d, at.load(d) * at.spread(scale));
            const auto coupling = at.load(e) * at.spread(scale);
            at.store(e, coupling);
            return abs(coupling) > at.spread(negligible);
        });
        SPRAT_ROLLED
        for (int sweep = 0; coupled != 0; ++sweep) {
            if (sweep == max_sweeps_per_row * size_) return false;
            const Run run(coupled);
            const Real shift = wilkinson_shift(d[run.last - 1], e[run.last - 1], d[run.last]);
            team.once([=] { find_pivots(d, e, run, shift, pivots, lengths); });
            // T − shift = QR, and then T ← RQ + shift.
            team.for_lanes(run.first, run.last + 1, [=](const auto& at) {
                const auto pivot = at.load(pivots) * inverse_sqrt(at.load(lengths));
                const auto is_last = at.is(run.last);
                const auto coupling = select(is_last, at.spread(Real(1)), at.load(e));
                const auto square = multiply_add(pivot, pivot, coupling * coupling);
                const auto inverse_length = inverse_sqrt(square);
                at.store(cosines, pivot * inverse_length);
                at.store(sines, coupling * inverse_length);
                at.store(pivots, pivot);
                at.store(lengths, select(is_last, pivot, square * inverse_length));
                at.store(old_d, at.load(d));
            });
            coupled = run.others(coupled) | team.bits(run.first, run.last + 1, [=](const auto& at) {
                const auto before = select(at.is(run.first), at.spread(Real(1)), at.load(cosines.from(-1)));
                const auto rest = multiply_add(-at.load(cosines), at.load(pivots.from(1)),
                                               at.load(old_d.from(1)));
                const auto is_last = at.is(run.last);
                at.store(d, multiply_add(before, at.load(pivots), select(is_last, at.spread(shift), rest)));
                const auto coupling =
                    select(is_last, at.spread(Real(0)), at.load(sines) * at.load(lengths.from(1)));
                at.store(e, coupling);
                return abs(coupling) > at.spread(negligible);
            });
            if (wants_vectors) rotate_rows(team, vectors(), size_, run, cosines, sines);
        }
        return true;
    }

    /// The serial part of a sweep. The entry that rotation k meets on the diagonal is
    /// minors[k]/√squares[k]; kept apart, both follow from recurrences with no root or division.
    SPRAT_INLINE static void find_pivots(Line<Real, Team> d, Line<Real, Team> e, Run run, Real shift,
                                         Line<Real, Team> minors, Line<Real, Team> squares) {
        Real previous = 1;
        Real minor = d[run.first] - shift;
        Real square = 1;
        SPRAT_ROLLED
        for (int first = run.first; first <= run.last; first += 4) {
            Quad<Real> diagonal;
            Quad<Real> coupling;
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 4; ++i) {
                diagonal[i] = d[first + i + 1] - shift;
                coupling[i] = e[first + i] * e[first + i];
            }
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 4; ++i) {
                minors.set(first + i, minor);
                squares.set(first + i, square);
                const Real next = multiply_add(minor, diagonal[i], -(coupling[i] * previous));
                square = multiply_add(coupling[i], square, minor * minor);
                previous = minor;
                minor = next;
            }
            const Real factor = math::inverse_root_power_of_two(square);
            previous *= factor;
            minor *= factor;
            square *= factor * factor;
        }
    }

    const Workspace<T, Team>& work_;
    int size_;
};

}  // namespace sprat::cooperative
