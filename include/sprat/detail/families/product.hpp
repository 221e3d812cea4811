// X = AB by a team. A product that is finite has finite factors, so they are checked only if it is
// not.
#pragma once

#include <sprat/detail/teams/family.hpp>
#include <sprat/detail/teams/product.hpp>

namespace sprat::detail::families {
enum class Product : std::uint8_t { product };
}

namespace sprat::detail::teams {

template <class T, class Team>
struct Routines<families::Product, T, Team> {
    using Routine = families::Product;
    using Setting = NoSetting;
    using Product = typename Team::template StoredProduct<T>;

    struct Lines {};
    struct Tiles {
        Tile<T, Team> a, b, x;
    };

    template <class Supply>
    SPRAT_INLINE static constexpr Tiles take_tiles(Supply& supply, Routine /*routine*/) {
        return {supply.take(), supply.take(),
                Product::needs_result_tile ? supply.take() : Tile<T, Team>{}};
    }

    template <class Operands>
    SPRAT_INLINE static Status run(const Team& team, Lines& /*lines*/, Tiles tiles,
                                   Routine /*routine*/, Operands operand, Setting /*unused*/) {
        const auto a = operand(0);
        const auto b = operand(1);
        if (Product::run(team, a, b, operand(2), tiles.a, tiles.b, tiles.x)) return Status::ok;
        return is_finite(team, tiles.a, a.rows(), a.cols()) &&
                       is_finite(team, tiles.b, b.rows(), b.cols())
                   ? Status::overflow
                   : Status::non_finite;
    }
};

}  // namespace sprat::detail::teams
