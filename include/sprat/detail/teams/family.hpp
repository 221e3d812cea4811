// A family is the built-in operations that share one team kernel, and are compiled together.
//
// It is named by an enumeration of its routines, in `families`. Its `Routines` has:
//
//   Setting                      what the routines take beside their operands
//   Lines, Tiles                 its working memory
//   take_tiles(supply, routine)  the tiles, from a `TileSupply` or a `TileCounter`
//   run(team, lines, tiles, routine, operand, setting)
//
// `operand(i)` gives a `Stored`. A routine reads all inputs before it writes any output, since they
// may be the same memory. After a failure, its caller sets the outputs to NaN.
#pragma once

#include <sprat/detail/definition.hpp>
#include <sprat/detail/kernel_arguments.hpp>
#include <sprat/detail/teams/elementwise.hpp>

namespace sprat::detail::teams {

template <class Family, class T, class Team>
struct Routines;

/// The layout of a team's memory: a family's lines, and then its tiles.
template <class Family, class T, class Team>
struct Workspace {
    using Steps = Routines<Family, T, Team>;
    using Real = RealOf<T>;

    SPRAT_INLINE static constexpr TileCounter<T, Team> count_tiles(Family routine) {
        TileCounter<T, Team> counter;
        Steps::take_tiles(counter, routine);
        return counter;
    }

    static constexpr int line_bytes = Team::spaced(sizeof(typename Steps::Lines));
    static constexpr int tile_row_bytes = Tile<T, Team>::pitch * sizeof(Real);
    static constexpr int max_tiles = count_tiles({}).taken;
    /// How many tiles fit beside the lines, even for the largest matrices on the smallest GPU.
    static constexpr int sure_tiles =
        (Team::sure_bytes - line_bytes) / (Team::width * tile_row_bytes);

    /// For matrices of up to `size` rows and columns.
    SPRAT_INLINE static constexpr int bytes(int size, int tiles) {
        return line_bytes + tiles * padded(size) * tile_row_bytes;
    }

    void* memory;
    int size;
    /// The tiles in `memory`. Any others are in `far`.
    int near_tiles = max_tiles;
    void* far = nullptr;

    /// Runs one item, and gives a failed one its NaNs. The first `inputs` operands are read.
    template <class Operands, class Setting>
    SPRAT_INLINE Status run(Status status, Family routine, Operands operand, int inputs,
                            int operands, const Setting& setting) const {
        static_assert(math::keeps_ieee_rules<T>, "Sprat cannot detect failures under -ffast-math");
        math::refuse_fast_math();
        const Team team{};
        TileSupply<T, Team, sure_tiles> supply{
            // NOLINTNEXTLINE(bugprone-sizeof-expression): it turns bytes into numbers.
            static_cast<Real*>(memory) + line_bytes / sizeof(Real), static_cast<Real*>(far),
            near_tiles, padded(size) * Tile<T, Team>::pitch};
        if (status == Status::ok) {
            status = Steps::run(team, *static_cast<typename Steps::Lines*>(memory),
                                Steps::take_tiles(supply, routine), routine, operand, setting);
        }
        SPRAT_ROLLED
        for (int i = inputs; i < operands && status != Status::ok; ++i) blank(team, operand(i));
        return status;
    }

    /// The same for item `item` of a batch, whose status it writes.
    template <class Setting>
    SPRAT_INLINE Status run_item(const KernelArguments& arguments, std::size_t item,
                                 const Setting& setting) const {
        const TeamCall& call = arguments.team;
        Status status = arguments.first_status(item);
        SPRAT_ROLLED
        for (int i = 0; i < call.inputs; ++i) {
            if (!arguments.operands[i].is_dense) arguments.operands[i].locate(item, status);
        }
        const auto operand = [&](int i) {
            const Access& access = arguments.operands[i];
            return Stored<Real>{
                static_cast<Real*>(access.data) + access.index_of(item) * access.item_step,
                access.entries, (call.complex_operands >> i & 1) != 0};
        };
        status = run(status, static_cast<Family>(call.routine), operand, call.inputs, call.operands,
                     setting);
        Team{}.once([&] { arguments.status[item] = status; });
        return status;
    }
};

}  // namespace sprat::detail::teams
