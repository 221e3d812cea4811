#pragma once

#include "bench/cpu_peer.hpp"

namespace sprat::bench {

/// LAPACK's quickest routines for `invert`, `invert_multiply`, `eigh` and `svd` of real square
/// matrices, with their workspaces made beforehand. None for anything else.
std::vector<CpuPeer> lapack_peers(std::string_view operation, ScalarType scalar, int size);

}  // namespace sprat::bench
