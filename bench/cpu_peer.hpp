#pragma once

#include <functional>
#include <sprat/item.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sprat::bench {

/// A loop over a job's arrays, which it reads and writes as column-major matrices. An SVD gives V
/// in place of Vᴴ.
struct CpuPeer {
    std::string name;
    std::function<void(void* const* operands, std::size_t count)> run;
};

}  // namespace sprat::bench
