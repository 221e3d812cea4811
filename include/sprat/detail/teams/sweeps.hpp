// What the QR iterations on tridiagonal and bidiagonal matrices share.
#pragma once

#include <sprat/detail/teams/elementwise.hpp>
#include <sprat/math/sign_rule.hpp>

namespace sprat::detail::teams {

/// For each row. Two or three are usual.
inline constexpr int max_sweeps_per_row = 30;

SPRAT_INLINE int bit_length(std::uint64_t bits) {
#if defined(__CUDA_ARCH__)
    return 64 - __clzll(static_cast<long long>(bits));
#else
    return bits == 0 ? 0 : 64 - __builtin_clzll(bits);
#endif
}

/// The last run of rows that are coupled. Bit i of `coupled`, which is not zero, joins i and i + 1.
struct Run {
    int first;
    int last;

    SPRAT_INLINE explicit Run(std::uint64_t coupled)
        : first(bit_length(~coupled & below(bit_length(coupled)))), last(bit_length(coupled)) {}

    /// Of the rotations that `Rows` reads for this run.
    template <class Rows>
    SPRAT_INLINE int begin() const {
        return Rows::is_in_registers ? 0 : first;
    }
    template <class Rows>
    SPRAT_INLINE int end() const {
        return Rows::is_in_registers ? Rows::extent(last) : last + 1;
    }

    /// The couplings before the run.
    SPRAT_INLINE std::uint64_t others(std::uint64_t coupled) const {
        return coupled & below(first);
    }

private:
    SPRAT_INLINE static std::uint64_t below(int bit) { return (std::uint64_t{1} << bit) - 1; }
};

/// The eigenvalue of [before coupling; coupling last] that is nearer to `last`.
template <class Team, class Real>
SPRAT_INLINE Real wilkinson_shift(const Team& team, Real before, Real coupling, Real last) {
    const Real half_gap = (before - last) / 2;
    const Real square = coupling * coupling;
    const Real radius = team.root(multiply_add(half_gap, half_gap, square));
    return last - square * team.reciprocal(half_gap + copy_sign(radius, half_gap));
}

/// Gives each row unit length, which many rotations wear down, and multiplies it by
/// `phase(row, sign)`, where `sign` is the factor that the sign rule asks for.
template <class T, class Team, class Phase>
SPRAT_TEAM_STEP void finish_vectors(const Team& team, Tile<T, Team> m, int rows, int cols,
                                    Phase phase) {
    team.for_each(rows, [=](int row) {
        Quad<T> largest = zeros<T, 4, 1>();
        Quad<RealOf<T>> sums = zeros<RealOf<T>, 4, 1>();
        SPRAT_ROLLED
        for (int first = 0; first < cols; first += 4) {
            const Quad<T> entries = m[row].quad(first);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 4; ++i) {
                const auto square = squared_magnitude(entries[i]);
                sums[i] += square;
                largest[i] = select(square > squared_magnitude(largest[i]), entries[i], largest[i]);
            }
        }
        const T factor = phase(row, math::sign_of_column(largest, 0)) *
                         inverse_sqrt((sums[0] + sums[1]) + (sums[2] + sums[3]));
        SPRAT_ROLLED
        for (int first = 0; first < cols; first += 4) {
            Quad<T> entries = m[row].quad(first);
            math::scale_column(entries, 0, factor);
            m[row].set_quad(first, entries);
        }
    });
}

}  // namespace sprat::detail::teams
