// The built-in operations that teams run. Those of one family share a kernel.
#pragma once

#include <cstdint>
#include <sprat/math/platform.hpp>
#include <string_view>

namespace sprat::cooperative {

enum class Family : std::uint8_t { lu, product, cholesky, eigh, eigh_map, svd, kalman };

constexpr bool iterates(Family family) { return family >= Family::eigh && family <= Family::svd; }
constexpr bool is_mostly_products(Family family) {
    return family == Family::product || family == Family::kalman;
}

inline constexpr int max_vectors = 7;
/// In its `Workspace`.
template <Family Kind>
inline constexpr int vectors_of = iterates(Kind)            ? max_vectors
                                  : Kind == Family::product ? 0
                                                            : 1;

enum class Routine : std::uint8_t {
    invert,
    invert_multiply,
    log_determinant,
    multiply,
    cholesky,
    mahalanobis_squared,
    eigh,
    eigvalsh,
    smallest_eigenvector,
    eigh_transform,
    eigh_map,
    svd,
    svd_full,
    svdvals,
    polar,
    nearest_rotation,
    pseudo_invert,
    pseudo_invert_with_rank,
    least_squares,
    least_squares_with_rank,
    kalman_predict,
    kalman_update,
};

SPRAT_INLINE constexpr bool fits_b(Routine routine) {
    return routine == Routine::least_squares || routine == Routine::least_squares_with_rank;
}
SPRAT_INLINE constexpr bool takes_cutoff(Routine routine) {
    return fits_b(routine) || routine == Routine::pseudo_invert ||
           routine == Routine::pseudo_invert_with_rank;
}

struct Plan {
    std::string_view name;
    Routine routine;
    Family family;
    /// In its `Workspace` on the GPU. The CPU always has `max_tiles`.
    int tiles;
};

inline constexpr int max_tiles = 4;
/// What a kernel keeps in shared memory beside its workspaces.
inline constexpr int static_shared_bytes = 64;
/// The rest of what a block can have on a consumer GPU.
inline constexpr int portable_shared_bytes = (99 << 10) - static_shared_bytes;

inline constexpr Plan plans[] = {
    {"invert", Routine::invert, Family::lu, 2},
    {"invert_multiply", Routine::invert_multiply, Family::lu, 2},
    {"log_determinant", Routine::log_determinant, Family::lu, 2},
    {"multiply", Routine::multiply, Family::product, 2},
    {"cholesky", Routine::cholesky, Family::cholesky, 1},
    {"mahalanobis_squared", Routine::mahalanobis_squared, Family::cholesky, 1},
    {"eigh", Routine::eigh, Family::eigh, 1},
    {"eigvalsh", Routine::eigvalsh, Family::eigh, 1},
    {"smallest_eigenvector", Routine::smallest_eigenvector, Family::eigh, 1},
    {"eigh_transform", Routine::eigh_transform, Family::eigh, 3},
    {"eigh_map", Routine::eigh_map, Family::eigh_map, 2},
    {"svd", Routine::svd, Family::svd, 2},
    {"svd_full", Routine::svd_full, Family::svd, 2},
    {"svdvals", Routine::svdvals, Family::svd, 1},
    {"polar", Routine::polar, Family::svd, 3},
    {"nearest_rotation", Routine::nearest_rotation, Family::svd, 3},
    {"pseudo_invert", Routine::pseudo_invert, Family::svd, 4},
    {"pseudo_invert_with_rank", Routine::pseudo_invert_with_rank, Family::svd, 4},
    {"least_squares", Routine::least_squares, Family::svd, 4},
    {"least_squares_with_rank", Routine::least_squares_with_rank, Family::svd, 4},
    {"kalman_predict", Routine::kalman_predict, Family::kalman, 3},
    {"kalman_update", Routine::kalman_update, Family::kalman, 4},
};

/// Its `tiles` is zero if teams do not run that operation.
constexpr Plan plan_of(std::string_view name) {
    for (const Plan& plan : plans) {
        if (plan.name == name) return plan;
    }
    return {};
}

}  // namespace sprat::cooperative
