// Matrices too large for one lane. A team works on one of them at a time, with a lane for each
// column: the threads of a warp or a block on the GPU, SIMD lanes on the CPU.
//
// Every member of a team runs the algorithms in this folder and takes the same branches. Members
// write shared data only inside these calls of the team, each of which starts and ends with a
// barrier. Within one, no lane reads what another writes.
//
//   for_lanes(begin, end, f)   f(at), where `at` loads and stores one or more columns of a `Line`
//   sum, max, bits             the same, and they combine what f returns
//   for_each(count, f)         f(index), for scalar work
//   once(f)                    f()
//   load, store                between a `Tile` and the user's memory
//   start_load                 a load that `end_loads` or the next `load` ends
//
// Inside `for_each`, a `Member` has `for_lanes` and `sum` for the one thread that runs it.
// `for_own_lanes`, `put` and `argmax` have no barrier. `sync` is a barrier, and one must come
// between two calls of `argmax`. `sum_own_pairs` adds up `Complex` values, so as to make two sums
// at once, and has a barrier only at its end.
#pragma once

#include <cstdint>
#include <sprat/layout.hpp>
#include <sprat/math/equilibrate.hpp>
#include <sprat/math/verdict.hpp>

// On the GPU, inlining shows the compiler which pointers are to shared memory.
#if defined(__CUDA_ARCH__)
#define SPRAT_TEAM_STEP SPRAT_INLINE
#define SPRAT_UNROLL_BY_FOUR _Pragma("unroll 4")
#elif defined(__CUDACC__)
#define SPRAT_TEAM_STEP __host__ __device__ __attribute__((flatten))
#define SPRAT_UNROLL_BY_FOUR _Pragma("GCC unroll 4")
#else
#define SPRAT_TEAM_STEP __attribute__((noinline, flatten))
#define SPRAT_UNROLL_BY_FOUR _Pragma("GCC unroll 4")
#endif

namespace sprat::detail::teams {

using math::abs, math::max, math::min, math::select, math::sqrt, math::copy_sign;
using math::add_real_product, math::conjugate, math::real_part, math::rough_magnitude;
using math::inverse_power_of_two, math::inverse_sqrt, math::normalizer, math::reciprocal;
using math::is_complex, math::Limits, math::RealOf;
using math::multiply_add, math::squared_magnitude;

/// Loops take rows and coefficients four at a time, so a tile is zero from its edges up to here.
SPRAT_INLINE constexpr int padded(int size) { return (size + 3) & ~3; }

SPRAT_INLINE bool has_odd_parity(std::uint64_t bits) {
    for (int shift = 32; shift > 0; shift /= 2) bits ^= bits >> shift;
    return bits % 2 != 0;
}

/// Four neighbouring entries, the first at a multiple of four.
template <class T>
using Quad = Vector<T, 4>;

/// Up to `Team::width` entries, with all the imaginary parts after all the real ones.
template <class T, class Team>
struct Line {
    using Real = RealOf<T>;
    static constexpr int scalars = (is_complex<T> ? 2 : 1) * Team::width;
    Real* data;

    SPRAT_INLINE Line<Real, Team> part(int which) const { return {data + which * Team::width}; }
    /// Entry i of the result is entry i + offset.
    SPRAT_INLINE Line from(int offset) const { return {data + offset}; }

    SPRAT_INLINE T operator[](int i) const {
        if constexpr (is_complex<T>) {
            return {part(0)[i], part(1)[i]};
        } else {
            return data[i];
        }
    }
    SPRAT_INLINE void set(int i, T value) const {
        data[i] = real_part(value);
        if constexpr (is_complex<T>) part(1).set(i, value.imag);
    }

    /// As `[]` and `set`. Where a loop takes all four entries of a quad, they become one access.
    SPRAT_INLINE T in_quad(int i) const {
        return Team::threads == 1 ? (*this)[i] : aligned(i & ~3)[i & 3];
    }
    SPRAT_INLINE void set_in_quad(int i, T value) const { aligned(i & ~3).set(i & 3, value); }

    /// `first` is a multiple of four.
    SPRAT_INLINE Quad<T> quad(int first) const {
        const Line line = aligned(first);
        return {line[0], line[1], line[2], line[3]};
    }
    SPRAT_INLINE void set_quad(int first, const Quad<T>& values) const {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i) aligned(first).set(i, values[i]);
    }

    /// As `from`, for an offset that is a multiple of `Bytes`.
    template <int Bytes = 16>
    SPRAT_INLINE Line aligned(int first) const {
        return {static_cast<Real*>(__builtin_assume_aligned(data + first, Bytes))};
    }
};

/// A matrix in a team's working memory, with a `Line` for each row.
template <class T, class Team>
struct Tile {
    /// The gap spreads a column over the banks of shared memory, or the sets of a cache.
    static constexpr int pitch = Line<T, Team>::scalars + Team::alignment / sizeof(RealOf<T>);
    RealOf<T>* data;

    SPRAT_INLINE Line<T, Team> operator[](int row) const { return {data + row * pitch}; }
};

/// A matrix in the user's memory.
template <class Real>
struct Stored {
    Real* data;
    EntryLayout entries;
    bool is_complex;
    /// Whether it is seen as its adjoint.
    bool is_adjoint = false;
    /// Whether a load may leave out the entries that are stored above the diagonal.
    bool is_lower = false;

    SPRAT_INLINE int rows() const { return is_adjoint ? entries.cols : entries.rows; }
    SPRAT_INLINE int cols() const { return is_adjoint ? entries.rows : entries.cols; }
    SPRAT_INLINE Stored adjoint(bool turns = true) const {
        return {data, entries, is_complex, is_adjoint != turns, is_lower};
    }

    SPRAT_INLINE Stored lower() const { return {data, entries, is_complex, is_adjoint, true}; }

    template <class T>
    SPRAT_INLINE T get(int row, int col) const {
        if (is_adjoint) swap(row, col);
        const Real* const entry = data + entries.offset(row, col);
        if constexpr (math::is_complex<T>) {
            return {entry[0], entries.is_mirrored(row, col) != is_adjoint ? -entry[1] : entry[1]};
        } else {
            return *entry;
        }
    }

    template <class T>
    SPRAT_INLINE void set(int row, int col, T value) const {
        if (is_adjoint) swap(row, col);
        if (entries.is_mirrored(row, col)) return;
        Real* const entry = data + entries.offset(row, col);
        entry[0] = real_part(value);
        if constexpr (math::is_complex<T>) entry[1] = is_adjoint ? -value.imag : value.imag;
    }

private:
    SPRAT_INLINE static void swap(int& a, int& b) {
        const int old = a;
        a = b;
        b = old;
    }
};

/// The row of a tile that goes with each row of a stored matrix; null for the same one.
struct RowMap {
    const int* rows = nullptr;

    SPRAT_INLINE int operator[](int row) const { return rows != nullptr ? rows[row] : row; }
};

/// +1 or −1.
template <class Real>
SPRAT_INLINE Real parity_of(RowMap permutation, int size) {
    std::uint64_t seen = 0;
    std::uint64_t inversions = 0;
    SPRAT_UNROLL_BY_FOUR
    for (int k = 0; k < size; ++k) {
        inversions ^= seen >> permutation[k];
        seen |= std::uint64_t{1} << permutation[k];
    }
    return has_odd_parity(inversions) ? -1 : 1;
}

}  // namespace sprat::detail::teams
