#pragma once

#include "demo/support/job.hpp"

namespace sprat::bench {

/// An Eigen loop over a job's arrays, which it reads and writes as column-major matrices.
struct EigenPeer {
    const char* name;
    void (*run)(void* const* operands, std::size_t count);
};

/// The fastest way that Eigen has; for inverses from 4×4 up, the fastest that pivots. Sizes are 2,
/// 3, 4, 6 and 7; `svd` and complex `eigh` are 3×3 in single precision, and `eig` is 3×3 or 4×4.
EigenPeer eigen_peer(std::string_view operation, ScalarType scalar, int size);

}  // namespace sprat::bench
