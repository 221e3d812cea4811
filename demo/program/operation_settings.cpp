#include <algorithm>
#include <sprat/error.hpp>
#include <sprat/math/eigh_map.hpp>
#include <sprat/math/pseudo_invert.hpp>

#include "demo/program/commands.hpp"

namespace sprat::demo {

// In the order of `Map::Kind`.
std::vector<std::string> map_names() {
    return {"sqrt", "inverse_sqrt", "log", "exp", "floor", "floor_invert", "replace"};
}

std::string OperationSettings::library_name() const {
    const auto require_together = [](bool has_option, const char* option, bool has_use,
                                     const char* use) {
        if (has_option && !has_use) throw Error(std::string(option) + " is only for " + use);
        if (has_use && !has_option) throw Error(std::string(use) + " needs " + option);
    };
    require_together(!map.empty(), "--map", name == "eigh_map", "eigh_map");
    require_together(floor || relative_floor, "--floor or --relative-floor",
                     map == "floor" || map == "floor_invert", "--map floor or floor_invert");
    require_together(!spectrum.empty(), "--spectrum", map == "replace", "--map replace");
    if (is_full && name != "svd") throw Error("--full is only for svd");
    return is_full ? "svd_full" : name;
}

void OperationSettings::configure(Operation& operation) const {
    if (cutoff) set_cutoff(operation, Cutoff(*cutoff));
    if (map.empty()) return;
    const std::vector<std::string> names = map_names();
    Map chosen{static_cast<Map::Kind>(std::find(names.begin(), names.end(), map) - names.begin()),
               floor.value_or(0), relative_floor.value_or(0)};
    chosen.spectrum_size = static_cast<int>(spectrum.size());
    std::copy_n(spectrum.begin(), std::min(chosen.spectrum_size, Map::max_spectrum),
                chosen.spectrum);
    set_map(operation, chosen);
}

}  // namespace sprat::demo
