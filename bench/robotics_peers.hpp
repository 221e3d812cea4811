// The Kalman update and the GICP sum as Eigen loops, on row-major arrays of floats.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sprat::bench {

/// The operands are x, P, z, H and R, for a state of 6 and a measurement of 3.
void eigen_kalman_update(void* const* operands, std::size_t count);

struct GicpArrays {
    const float* rotation;
    const float* translation;
    const float* source_points;
    const float* source_covariances;
    const float* target_points;
    const float* target_covariances;
    const std::int32_t* matches;
    std::size_t count;
};

/// Writes the 7×7 matrix [H g; gᵀ cost].
void eigen_gicp_sum(const GicpArrays& arrays, double* sum);

}  // namespace sprat::bench
