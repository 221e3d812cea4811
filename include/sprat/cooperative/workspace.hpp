#pragma once

#include <sprat/cooperative/routine.hpp>
#include <sprat/cooperative/tile.hpp>

namespace sprat::cooperative {

/// A team, and its memory for one item: a few vectors, then some tiles. With no vectors, it has
/// no reals or indices either.
template <class T, class Team>
class Workspace {
    using Real = RealOf<T>;
    // Reads and writes may run up to four entries past either end of a real vector.
    static constexpr int gap = Team::alignment > 4 * sizeof(Real) ? Team::alignment / sizeof(Real)
                                                                  : 4;
    static constexpr int real_pitch = Team::width + gap;
    static constexpr int first_real = gap;
    static constexpr int first_index = first_real + 7 * real_pitch;
    static constexpr int first_tile = first_index + 2 * Team::width * sizeof(int) / sizeof(Real);

    SPRAT_INLINE static constexpr int scalars_before_tiles(int vectors) {
        // The gap puts the teams of a warp in different banks.
        return vectors == 0 ? Team::width : vectors * Line<T, Team>::scalars + first_tile;
    }

public:
    /// How many tiles are always in the first piece of memory.
    static constexpr int sure_tiles =
        (portable_shared_bytes / sizeof(Real) - max_vectors * Line<T, Team>::scalars - first_tile) /
        (Team::width * Tile<T, Team>::pitch);

    /// For matrices of up to `size` rows and columns.
    SPRAT_INLINE static constexpr int bytes(int size, int tiles, int vectors = max_vectors) {
        return (scalars_before_tiles(vectors) + tiles * padded(size) * Tile<T, Team>::pitch) *
               sizeof(Real);
    }

    /// `memory` has the first `near_tiles` tiles, and `far` has any others.
    SPRAT_INLINE Workspace(const Team& members, void* memory, int size, int near_tiles = max_tiles,
                           void* far = nullptr, int vectors = max_vectors)
        : team(members),
          vectors_(static_cast<Real*>(memory)),
          memory_(vectors_ + vectors * Line<T, Team>::scalars),
          near_(vectors_ + scalars_before_tiles(vectors)),
          far_(static_cast<Real*>(far)),
          tile_scalars_(padded(size) * Tile<T, Team>::pitch),
          near_tiles_(near_tiles) {}

    SPRAT_INLINE Line<T, Team> vector(int i) const {
        return {vectors_ + i * Line<T, Team>::scalars};
    }
    /// 0 to 6.
    SPRAT_INLINE Line<Real, Team> reals(int i) const {
        return {memory_ + first_real + i * real_pitch};
    }
    /// 0 or 1.
    SPRAT_INLINE int* indices(int i) const {
        return reinterpret_cast<int*>(memory_ + first_index) + i * Team::width;
    }

    template <int Index>
    SPRAT_INLINE Tile<T, Team> tile() const {
        if (Index < sure_tiles || Index < near_tiles_) return {near_ + Index * tile_scalars_};
        return {far_ + (Index - near_tiles_) * tile_scalars_};
    }

    Team team;

private:
    Real* vectors_;
    Real* memory_;
    Real* near_;
    Real* far_;
    int tile_scalars_;
    int near_tiles_;
};

}  // namespace sprat::cooperative
