// Kalman filters and the GICP sum as Eigen loops, on row-major arrays.
#pragma once

#include <array>
#include <sprat/item.hpp>
#include <vector>

namespace sprat::bench {

/// The loops take the operands of `kalman_predict` and `kalman_update`.
struct FilterLoops {
    using Loop = void (*)(void* const* operands, std::size_t count);
    /// As the compiler would inline it, and wholly inlined. Either may be quicker.
    using Variants = std::array<Loop, 2>;

    ScalarType scalar;
    int state_size;
    int measurement_size;
    Variants predict;
    Variants update;
};

std::vector<FilterLoops> eigen_filters();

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
