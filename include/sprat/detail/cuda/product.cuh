// `teams::multiply_with` for wide teams, which are held up by reads of shared memory.
#pragma once

#include <sprat/detail/cuda/column.cuh>
#include <sprat/detail/cuda/tuning.hpp>
#include <sprat/detail/teams/product.hpp>

namespace sprat::detail::cuda {

template <class T, class Team>
class Product {
    using As = teams::As;
    using ProductSize = teams::ProductSize;
    using Tile = teams::Tile<T, Team>;

public:
    template <As Reading, class Source, class Take, class Start>
    __device__ __forceinline__ static void run(const Team& team, ProductSize size, Tile c, Source x,
                                               Take take, Start start) {
#if __CUDA_ARCH__ >= 900
        if constexpr (sizeof(math::RealOf<T>) == sizeof(double) && Team::width > 32) {
            in_strips<Reading>(team, size, c, x, take, start);
        } else
#endif
        {
            in_blocks<Reading>(team, size, c, x, take, start);
        }
    }

private:
    /// Each thread computes four rows of several columns.
    template <As Reading, class Source, class Take, class Start>
    __device__ __forceinline__ static void in_blocks(const Team& team, ProductSize size, Tile c,
                                                     Source x, Take take, Start start) {
        constexpr bool is_large = sizeof(T) > sizeof(double);
        constexpr int across = Tuning::blocks_across<Team::width> * (is_large ? 2 : 1);
        constexpr int cols = Team::width / across;
        constexpr int piece = sizeof(T) == sizeof(float) ? 2 : 1;
        constexpr bool is_in_place = Team::multiplies_in_place && !is_large;
        team.for_each(
            is_in_place ? Team::threads : (size.rows + 7) / 8 * 2 * across, [=](unsigned index) {
                // Neighbours share the columns, and next neighbours the rows.
                const int row = index / 2 / across * 8 + index % 2 * 4;
                const auto at = [=](int j) {
                    const int first = (index / 2 % across + j / piece * across) * piece;
                    if constexpr (piece == 2) {
                        return ColumnOfPair{{first + j % 2}, first, j % 2};
                    } else {
                        return Column{first};
                    }
                };
                const bool has_rows = row < size.rows;
                Matrix<T, 4, cols> sums;
#pragma unroll
                for (int n = 0; n < 4 * cols; ++n)
                    sums[n] = start(at(n % cols), (has_rows ? row : 0) + n / cols);
#pragma unroll 1
                for (int first = 0; has_rows && first < size.inner; first += 4) {
                    const Matrix<T, 4> block = teams::block_at<Reading>(c, row, first);
#pragma unroll
                    for (int n = 0; n < 4 * cols; ++n) {
                        const T factor = x(at(n % cols), first + n / cols);
#pragma unroll
                        for (int i = 0; i < 4; ++i)
                            sums(i, n % cols) =
                                math::multiply_add(block(i, n / cols), factor, sums(i, n % cols));
                    }
                }
                if constexpr (is_in_place) team.sync();
#pragma unroll
                for (int j = 0; j < cols; j += piece) {
                    if (!has_rows || !at(j).is_before(teams::padded(size.cols))) break;
#pragma unroll
                    for (int n = 0; n < 4 * piece; ++n)
                        take(at(j + n % piece), row + n / piece, sums(n / piece, j + n % piece));
                }
            });
    }

    /// Each warp computes 16 rows on the tensor cores, which round doubles as a multiply-add does.
    template <As Reading, class Source, class Take, class Start>
    __device__ __forceinline__ static void in_strips(const Team& team, ProductSize size, Tile c,
                                                     Source x, Take take, Start start) {
        constexpr int fragments = Team::width / 8;
        const int end = teams::padded(size.rows);
        team.for_each(
            Team::multiplies_in_place ? Team::threads : (end + 15) / 16 * 32, [=](unsigned index) {
                const int group = index % 32 / 4;
                const int member = index % 4;
                // These orders of the rows and columns spread a warp's accesses over the banks, and
                // let neighbours write side by side.
                const auto col = [](int fragment, int i) {
                    return fragment / 2 * 16 + fragment % 2 * 4 + i / 2 + i % 2 * 8;
                };
                const auto row = [=](int half) {
                    return static_cast<int>(index / 32 * 16) + half * 8 +
                           (Reading == As::is ? group % 4 * 2 + group / 4 : group);
                };
                const auto read_row = [=](int half) { return row(half) < end ? row(half) : 0; };
                const auto own = [=](int n) { return Column{col(n / 4, 2 * member + n % 2)}; };
                Matrix<T, fragments, 4> sums;
#pragma unroll
                for (int n = 0; n < 4 * fragments; ++n)
                    sums[n] = start(own(n), read_row(n / 2 % 2));
#pragma unroll 2
                for (int first = 0; index / 32 * 16 < end && first < size.inner; first += 4) {
                    const int k = first + member;
                    const auto coefficient = [=](int half) {
                        return Reading == As::is ? c[read_row(half)][k]
                                                 : math::conjugate(c[k][read_row(half)]);
                    };
                    const T upper = coefficient(0);
                    const T lower = coefficient(1);
#pragma unroll
                    for (int j = 0; j < fragments; ++j)
                        add_fragment(upper, lower, x(Column{col(j, group)}, k), &sums(j, 0));
                }
                if constexpr (Team::multiplies_in_place) team.sync();
#pragma unroll
                for (int n = 0; n < 4 * fragments; ++n) {
                    if (row(n / 2 % 2) < end && own(n).is_before(teams::padded(size.cols)))
                        take(own(n), row(n / 2 % 2), sums[n]);
                }
            });
    }

    /// This thread's part of a 16×4 by 4×8 product.
    __device__ __forceinline__ static void add_fragment(T upper, T lower, T factor, T* sums) {
        const auto add = [=](int part, double a0, double a1, double b) {
            const auto sum = [=](int i) -> double& {
                return reinterpret_cast<double*>(sums + i)[part];
            };
            asm volatile(
                "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, "
                "{%6}, {%0, %1, %2, %3};"
                : "+d"(sum(0)), "+d"(sum(1)), "+d"(sum(2)), "+d"(sum(3))
                : "d"(a0), "d"(a1), "d"(b));
        };
        if constexpr (math::is_complex<T>) {
            add(0, upper.real, lower.real, factor.real);
            add(1, upper.real, lower.real, factor.imag);
            add(0, -upper.imag, -lower.imag, factor.imag);
            add(1, upper.imag, lower.imag, factor.real);
        } else {
            add(0, upper, lower, factor);
        }
    }
};

}  // namespace sprat::detail::cuda
