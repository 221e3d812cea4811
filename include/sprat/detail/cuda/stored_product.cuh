// X = AB, from two tiles to the user's memory. With no tile for the result, more teams fit in
// shared memory.
#pragma once

#include <sprat/detail/teams/product.hpp>

namespace sprat::detail::cuda {

template <class T, class Team>
class StoredProduct {
    using Real = math::RealOf<T>;
    using Stored = teams::Stored<Real>;
    using Tile = teams::Tile<T, Team>;

public:
    static constexpr bool needs_result_tile = false;

    /// Returns whether X is finite. If not, the tiles `a` and `b` have A and B.
    __device__ __forceinline__ static bool run(const Team& team, const Stored& source_of_a,
                                               const Stored& source_of_b, const Stored& x, Tile a,
                                               Tile b, Tile /*unused*/) {
        const teams::ProductSize size{source_of_a.rows(), source_of_a.cols(), source_of_b.cols()};
        team.start_load(source_of_a, a);
        teams::load(team, source_of_b, b);
        teams::pad_to_quads(team, a, size.rows, size.inner);
        const auto multiply_and = [&](auto put) {
            Real zero = 0;
            teams::multiply_with<teams::As::is>(
                team, size, a, [=](const auto& at, int k) { return at.load(b[k]); },
                [&](const auto& at, int row, T entry) {
                    zero = math::add_real_product(entry, T(0), zero);
                    put(at, row, entry);
                });
            return !team.any_member(zero != 0);
        };
        const auto is_inside = [=](const auto& at, int row) {
            return row < size.rows && at.is_before(size.cols);
        };
        if constexpr (Team::multiplies_in_place && sizeof(T) == sizeof(float)) {
            // Each thread's floats are too scattered to be written from where they are.
            const bool is_finite =
                multiply_and([=](const auto& at, int row, T entry) { at.store(b[row], entry); });
            is_finite ? team.store(b, x, {}) : teams::load(team, source_of_b, b);
            return is_finite;
        } else if (has_plain_steps(x)) {
            const auto down = static_cast<int>(x.entries.row_step);
            const auto across = static_cast<int>(x.entries.col_step);
            return multiply_and([=](const auto& at, int row, T entry) {
                void* place = x.data + (row * down + at.index * across);
                asm volatile(""
                             : "+l"(place));  // Or each store would compute it anew, in a branch.
                if (is_inside(at, row)) *static_cast<Whole*>(place) = {entry};
            });
        } else {
            return multiply_and([=](const auto& at, int row, T entry) {
                if (is_inside(at, row)) x.set(row, at.index, entry);
            });
        }
    }

private:
    struct alignas(sizeof(T)) Whole {
        T entry;
    };

    /// Whether each entry is a `Whole`, at a sum of steps that an `int` holds.
    __device__ __forceinline__ static bool has_plain_steps(const Stored& x) {
        const auto is_plain = [](std::ptrdiff_t step) {
            return step > -(1 << 23) && step < 1 << 23 && step * sizeof(Real) % sizeof(T) == 0;
        };
        return x.entries.packing == Packing::none && is_plain(x.entries.row_step) &&
               is_plain(x.entries.col_step) &&
               reinterpret_cast<std::uintptr_t>(x.data) % sizeof(T) == 0;
    }
};

}  // namespace sprat::detail::cuda
