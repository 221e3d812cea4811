// Enumerations by name, for Python and the program.
#pragma once

#include <sprat/math/eigh_map.hpp>
#include <vector>

namespace sprat {

const char* to_string(Map::Kind kind);

namespace detail {

/// Every value that `to_string` has a name for. The compiler warns where that omits one.
template <class Enumeration>
std::vector<Enumeration> values_of() {
    std::vector<Enumeration> values;
    for (int number = 0; number < 256; ++number) {
        // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): any byte is a legal value.
        const auto value = static_cast<Enumeration>(number);
        if (to_string(value) != nullptr) values.push_back(value);
    }
    return values;
}

}  // namespace detail
}  // namespace sprat
