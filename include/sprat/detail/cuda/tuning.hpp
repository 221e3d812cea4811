// The GPU's choices for speed. None changes what is correct. They were measured on an H100 with
// CUDA 13.0; `sprat-bench --rows ^cuda` times them.
#pragma once

#include <cstdint>
#include <sprat/math/complex.hpp>
#include <type_traits>

namespace sprat::detail::families {
enum class Eigh : std::uint8_t;
enum class Kalman : std::uint8_t;
enum class Product : std::uint8_t;
enum class Svd : std::uint8_t;
}  // namespace sprat::detail::families

namespace sprat::detail::cuda {

struct Tuning {
    template <class T>
    SPRAT_INLINE static bool prefers_gauss_jordan(int /*size*/, bool /*solves*/, bool /*inverts*/) {
        return true;
    }

    /// Whether a determinant gets a loop of its own, which does half of the inverse's work. In a
    /// narrow team, that loop would cost the inverse its registers.
    template <class T, int Width>
    static constexpr bool has_forward_loop = Width * sizeof(T) > 96 && Width > 16;

    /// Whether Cholesky tries a bound on the inverse first. Idle threads find the inverse for free.
    template <class Real>
    static constexpr bool bounds_inverse_first = false;

    /// The most bytes of matrix columns that a thread keeps in registers.
    static constexpr int column_bytes = 768;
    /// How many threads share four rows of a product.
    template <int Width>
    static constexpr int blocks_across = Width > 32 ? 8 : 4;

    /// Up to these many scalars, an operation's arithmetic takes less time than the general kernel
    /// takes to fetch its instructions, so it gets a plain kernel too.
    static constexpr int max_plain_scalars = 36;
    /// Small blocks of teams fill the multiprocessors evenly, but each costs 1 KB of shared memory.
    /// A block has 64 threads, or 32 if 64 would need more shared memory than this.
    static constexpr int max_block_bytes = 32 << 10;

    /// How many blocks of teams should fit on a multiprocessor, which limits a thread's registers.
    /// A thread needs those for its part of a product, or else for two columns and 40 more. A small
    /// filter gains more from running beside others than it loses to spills.
    template <class Family, class T, class Team>
    SPRAT_INLINE static constexpr int resident_blocks(int block_threads) {
        constexpr bool filters = std::is_same_v<Family, families::Kalman>;
        if ((filters || std::is_same_v<Family, families::Product>) && Team::threads >= 32) {
            constexpr bool has_few_columns = Team::width / blocks_across<Team::width> < 8;
            const int registers =
                sizeof(T) == sizeof(float)
                    ? (filters && Team::width == 24 ? 64 : 80)
                    : (sizeof(T) == sizeof(double) && has_few_columns ? 128 : 168);
            return 65536 / block_threads / registers;
        }
        constexpr bool iterates =
            std::is_same_v<Family, families::Eigh> || std::is_same_v<Family, families::Svd>;
        constexpr int most = iterates || sizeof(T) > sizeof(float) ? 8 : 10;
        constexpr int fitting = 1024 / (Team::width * sizeof(T) / 2 + 40);
        return fitting < 4 ? 4 : fitting > most ? most : fitting;
    }
};

}  // namespace sprat::detail::cuda
