#pragma once

#include "bench/cpu_peer.hpp"

namespace sprat::bench {

/// The fastest way that Eigen has; for inverses from 4×4 up, the fastest that pivots. Sizes 2, 3,
/// 4, 6, 7 and, in float, 16 are fixed at compile time. Complex `eigh` is 3×3 in single precision,
/// and `eig` is 3×3 or 4×4.
CpuPeer eigen_peer(std::string_view operation, ScalarType scalar, int size);

}  // namespace sprat::bench
