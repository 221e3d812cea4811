// One part of the GPU's kernels. The build instantiates it for each family, type and style.
#pragma once

#include <sprat/detail/cuda/kernel.cuh>
#include <sprat/detail/cuda/team_kernel.cuh>

#include "kernels/cuda/sizes.hpp"

// nvcc registers a file's kernels in a function of this name. In a static library it would run
// after the user's global constructors, too late for a global pipeline.
#pragma nv_diag_suppress 114
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
static void __sti____cudaRegisterAll() __attribute__((constructor(200)));

namespace sprat::detail {
namespace {

template <class Family, class T, class... Teams, class... Ops>
Part<CudaKernels> part_of(List<Teams...> /*unused*/, List<Ops...> /*unused*/) {
    using Row = Compiled<CudaKernels>;
    static const std::array<Row, sizeof...(Teams) + sizeof...(Ops)> table{
        Row{Row::any_routine, {Teams::width}, cuda::team_kernels_of<Family, T, Teams>()}...,
        compiled<Ops>(cuda::kernels_of<Ops>())...};
    return table;
}

}  // namespace

template <class Family, class T, Style TheStyle>
Part<CudaKernels> gpu_part() {
    using Lists = catalogue::OnGpu<Family, T>;
    if constexpr (TheStyle == Style::compact) {
        return part_of<Family, T>(List<>{}, typename Lists::Compact{});
    } else {
#if defined(SPRAT_LEAN)
        constexpr bool has_teams = !std::is_same_v<typename Lists::Teams, List<>>;
        return part_of<Family, T>(If<has_teams, List<cuda::Team<16>, cuda::Team<64>>>{}, List<>{});
#else
        return part_of<Family, T>(typename Lists::Teams{}, typename Lists::Unrolled{});
#endif
    }
}

}  // namespace sprat::detail
