// The CPU's choices for speed. None changes what is correct. They were measured on AMD's Zen 4 and
// Zen 5 with AVX-512, built by GCC 12; `sprat-bench --rows ^cpu` times them.
#pragma once

#include <cstddef>
#include <sprat/math/complex.hpp>

namespace sprat::detail::cpu {

struct Tuning {
    /// Gauss-Jordan stores every entry at every step. As a matrix outgrows the first-level cache,
    /// the blocks of LU become quicker, though later for complex entries, which take more
    /// arithmetic. For a solve, LU can usually do without the inverse.
    template <class T>
    SPRAT_INLINE static bool prefers_gauss_jordan(int size, bool solves, bool inverts) {
        constexpr int entry_weight = sizeof(T) / (math::is_complex<T> ? 4 : 1);
        constexpr int max_solve_size = 32;
        constexpr int max_inverse_weight = 9000;
        constexpr int max_determinant_weight = 11500;
        return solves ? size <= max_solve_size
                      : size * size * entry_weight <=
                            (inverts ? max_inverse_weight : max_determinant_weight);
    }

    /// Whether a determinant gets a loop of its own, which does half of the inverse's work.
    template <class T, int Width>
    static constexpr bool has_forward_loop = true;

    /// Whether Cholesky tries a bound on the inverse before the inverse itself. In float, real
    /// covariances tend to fail that bound.
    template <class Real>
    static constexpr bool bounds_inverse_first = sizeof(Real) == sizeof(double);

    /// Up to these many scalars in all operands, a pack has two registers, which hides latency and
    /// does not spill.
    static constexpr int max_paired_scalars = 17;
    static constexpr int max_paired_scalars_with_attempt = 27;

    /// A batch larger than this is prefetched, in blocks too small to hold up the arithmetic. With
    /// narrower lanes than AVX-512, or tiny items, the processor does better by itself.
    static constexpr std::size_t cached_bytes = 24 << 20;
    static constexpr int streaming_block = 32;
    static constexpr int prefetch_distance = 4 * streaming_block;
    /// Staged operands should stay in the first-level cache.
    static constexpr std::size_t staging_bytes = 24 << 10;
    /// From these many items on, it pays to align the stores to cache lines.
    static constexpr std::size_t min_aligned_items = 1024;

    /// A thread's least share: whole packs at every lane width, and enough work to be worth it.
    static constexpr std::size_t lane_share_items = 128;
    static constexpr std::size_t team_share_items = 2;
    /// Several, so that a thread that starts late or runs slowly leaves its part to the others.
    static constexpr std::size_t pieces_per_thread = 4;
};

}  // namespace sprat::detail::cpu
