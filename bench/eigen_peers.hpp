#pragma once

#include "demo/support/job.hpp"

namespace sprat::bench {

/// An Eigen loop over a job's arrays, which it reads and writes as column-major matrices.
struct EigenPeer {
    const char* name;
    void (*run)(void* const* operands, std::size_t count);
};

/// The fastest way that Eigen has; for 4×4 inverses, the fastest that pivots.
EigenPeer eigen_peer(std::string_view operation, ScalarType scalar, int size);

}  // namespace sprat::bench
