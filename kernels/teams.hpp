// The compiled kernels for matrices over 8×8: one for each family of routines and each type.
#pragma once

#include <sprat/operation.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat::builtins {

using cooperative::Family;

// kernels/sources.cmake compiles each of these.
using Float = float;
using Double = double;
using ComplexFloat = Complex<float>;
using ComplexDouble = Complex<double>;

template <class T, InstructionSet Set>
TeamKernel cpu_team_kernel(Family family);
template <class T>
CudaKernels cuda_team_kernels(Family family, int size);

template <Family Kind>
struct FamilyTag {
    static constexpr Family kind = Kind;
    using Parameters =
        std::conditional_t<Kind == Family::eigh_map, ops::MapParameters, ops::Parameters>;
};

/// Calls `visit(FamilyTag<family>{})`.
template <class T, class Visit>
auto visit_family(Family family, Visit visit) {
    if constexpr (!math::is_complex<T>) {
        if (family == Family::kalman) return visit(FamilyTag<Family::kalman>{});
    }
    switch (family) {
        case Family::lu: return visit(FamilyTag<Family::lu>{});
        case Family::product: return visit(FamilyTag<Family::product>{});
        case Family::cholesky: return visit(FamilyTag<Family::cholesky>{});
        case Family::eigh: return visit(FamilyTag<Family::eigh>{});
        case Family::eigh_map: return visit(FamilyTag<Family::eigh_map>{});
        default: return visit(FamilyTag<Family::svd>{});
    }
}

}  // namespace sprat::builtins
