#include <algorithm>
#include <sprat/error.hpp>

#include "demo/program/commands.hpp"
#include "kernels/catalogue.hpp"

namespace sprat::demo {

std::string OperationSettings::library_name() const {
    const auto require_together = [](bool has_option, const char* option, bool has_use,
                                     const char* use) {
        if (has_option && !has_use) throw Error(std::string(option) + " is only for " + use);
        if (has_use && !has_option) throw Error(std::string(use) + " needs " + option);
    };
    require_together(map.has_value(), "--map", detail::entry_named(name).takes_map, "eigh_map");
    require_together(floor || relative_floor, "--floor or --relative-floor",
                     map == Map::Kind::floor || map == Map::Kind::floor_invert,
                     "--map floor or floor_invert");
    require_together(!spectrum.empty(), "--spectrum", map == Map::Kind::replace, "--map replace");
    if (is_full && name != "svd") throw Error("--full is only for svd");
    return is_full ? "svd_full" : name;
}

void OperationSettings::configure(Operation& operation) const {
    for (const auto& [option, value] : options) set_option(operation, option, value);
    if (!map) return;
    Map chosen{*map, floor.value_or(0), relative_floor.value_or(0)};
    chosen.spectrum_size = static_cast<int>(spectrum.size());
    std::copy_n(spectrum.begin(), std::min(chosen.spectrum_size, Map::max_spectrum),
                chosen.spectrum);
    set_map(operation, chosen);
}

}  // namespace sprat::demo
