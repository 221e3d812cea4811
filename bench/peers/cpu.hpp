// What a user would call on the CPU without Sprat: Eigen, and LAPACK.
#pragma once

#include <functional>
#include <sprat/item.hpp>
#include <sprat/signature.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sprat::bench {

/// A loop over a job's arrays, which it reads and writes as column-major matrices.
struct CpuPeer {
    std::string name;
    std::function<void(void* const* operands, std::size_t count)> run;
};

/// Whether every operation of Eigen is compiled for this size, which makes it much quicker. Each
/// takes about a minute.
constexpr bool has_fixed_peer(ScalarType scalar, int size) {
    switch (scalar) {
        case ScalarType::float32: return size == 2 || size == 3 || size == 4 || size == 5;
        case ScalarType::float64: return size == 3 || size == 7;
        case ScalarType::complex64: return size == 3;
        default: return size == 6;
    }
}

/// For square inputs. `Element` is float, double or a `Complex`.
template <class Element>
std::vector<CpuPeer> cpu_peers_of(std::string_view operation, int size);

}  // namespace sprat::bench
