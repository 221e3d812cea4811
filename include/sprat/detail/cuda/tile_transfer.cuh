// Between a matrix in the user's memory and a team's tile.
#pragma once

#include <sprat/detail/cuda/fetch.cuh>
#include <sprat/detail/teams/tile.hpp>

namespace sprat::detail::cuda {

template <bool IsLoad, class T, class Team>
class TileTransfer {
    using Real = math::RealOf<T>;
    using Stored = teams::Stored<Real>;
    using Tile = teams::Tile<T, Team>;
    /// Groups of as many threads as the team is wide take the lines in turns.
    static constexpr int groups = Team::threads > Team::width ? Team::threads / Team::width : 1;

public:
    /// Neighbouring threads take entries that are near each other in the user's memory. A load ends
    /// at `await_fetches`.
    __device__ __forceinline__ static void start(const Stored& stored, Tile m, teams::RowMap places,
                                                 int rank) {
        const EntryLayout& entries = stored.entries;
        if (entries.packing != Packing::none) return move_packed(stored, m, places, rank);
        if constexpr (!math::is_complex<T>) {
            if (has_whole_pieces(stored, m)) return move_pieces(stored, m, places, rank);
        }
        if (rank >= groups * Team::width) return;
        const bool by_columns = entries.cols == 1 || entries.row_step < entries.col_step;
        const int group = groups > 1 ? rank / Team::width : 0;
        const int lines =
            ((by_columns ? entries.cols : entries.rows) - group + groups - 1) / groups;
        const std::ptrdiff_t line_step = by_columns ? entries.col_step : entries.row_step;
#pragma unroll 1
        for (int i = rank - group * Team::width; i < (by_columns ? entries.rows : entries.cols);
             i += Team::threads) {
            const Run run{stored.data + group * line_step +
                              i * (by_columns ? entries.row_step : entries.col_step),
                          groups * line_step, lines, stored.is_adjoint};
            const auto move_lines = [&](auto place_of) {
                if (IsLoad && __isGlobal(stored.data) && __isShared(m.data))
                    return fetch_run(run, place_of);
                move_run(run, place_of);
            };
            if (by_columns != stored.is_adjoint) {
                move_lines([=, row = m[places[i]]](int k) { return row.from(group + k * groups); });
            } else {
                move_lines([=](int k) { return m[places[group + k * groups]].from(i); });
            }
        }
    }

private:
    using Piece = int4;
    static constexpr int piece = sizeof(Piece) / sizeof(Real);

    __device__ __forceinline__ static bool has_whole_pieces(const Stored& stored, Tile m) {
        const EntryLayout& entries = stored.entries;
        const auto first = reinterpret_cast<std::uintptr_t>(stored.data) / sizeof(Real);
        return (stored.is_adjoint ? entries.row_step : entries.col_step) == 1 &&
               (first | row_step(stored) | stored.cols()) % piece == 0 && __isGlobal(stored.data) &&
               __isShared(m.data);
    }

    __device__ __forceinline__ static std::ptrdiff_t row_step(const Stored& stored) {
        return stored.is_adjoint ? stored.entries.col_step : stored.entries.row_step;
    }

    __device__ __forceinline__ static void move_pieces(const Stored& stored, Tile m,
                                                       teams::RowMap places, unsigned rank) {
        constexpr int across =
            Team::width / piece < Team::threads ? Team::width / piece : Team::threads;
        constexpr int down = Team::threads / across;
        const int top = rank / across;
        if (top >= down) return;
#pragma unroll 1
        for (int col = rank % across * piece; col < stored.cols(); col += across * piece) {
            const int first = top + (IsLoad && stored.is_lower && !stored.is_adjoint ? col : 0);
            Real* theirs = stored.data + first * row_step(stored) + col;
#pragma unroll 1
            for (int row = first; row < stored.rows();
                 row += down, theirs += down * row_step(stored)) {
                auto* const ours = reinterpret_cast<Piece*>(m[places[row]].from(col).data);
                if (IsLoad) fetch(ours, reinterpret_cast<Piece*>(theirs));
                if (!IsLoad) *reinterpret_cast<Piece*>(theirs) = *ours;
            }
        }
    }

    /// One thread's entries in the user's memory.
    struct Run {
        Real* first;
        std::ptrdiff_t step;
        int count;
        bool conjugates;
    };

    /// All the loads are in flight at once.
    template <class PlaceOf>
    __device__ __forceinline__ static void fetch_run(Run run, PlaceOf place_of) {
#pragma unroll 4
        for (int k = 0; k < run.count; ++k, run.first += run.step) {
#pragma unroll
            for (int part = 0; part < (math::is_complex<T> ? 2 : 1); ++part)
                fetch(place_of(k).part(part).data, run.first + part);
        }
        if constexpr (math::is_complex<T>) {
            if (!run.conjugates) return;
            await_fetches();
#pragma unroll 4
            for (int k = 0; k < run.count; ++k) *place_of(k).part(1).data *= -1;
        }
    }

    template <class PlaceOf>
    __device__ __forceinline__ static void move_run(Run run, PlaceOf place_of) {
#pragma unroll 4
        for (int k = 0; k < run.count; ++k, run.first += run.step) {
            T& theirs = *reinterpret_cast<T*>(run.first);
            const T value = IsLoad ? theirs : place_of(k)[0];
            const T turned = run.conjugates ? math::conjugate(value) : value;
            if (IsLoad) place_of(k).set(0, turned);
            if (!IsLoad) theirs = turned;
        }
    }

    __device__ __noinline__ static void move_packed(Stored stored, Tile m, teams::RowMap places,
                                                    int rank) {
#pragma unroll 1
        for (int i = rank; i < stored.rows() * stored.cols(); i += Team::threads) {
            const int row = i / stored.cols();
            const int col = i % stored.cols();
            if (IsLoad) m[places[row]].set(col, stored.template get<T>(row, col));
            if (!IsLoad) stored.set(row, col, m[places[row]][col]);
        }
    }
};

}  // namespace sprat::detail::cuda
