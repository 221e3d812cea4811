// Runs an operation over a batch, one item per team of threads.
#pragma once

#include <sprat/detail/cuda/frame.cuh>
#include <sprat/detail/cuda/mirror.cuh>
#include <sprat/detail/cuda/team.cuh>
#include <sprat/detail/teams/family.hpp>

namespace sprat::detail::cuda {

/// The number of a free slot, which is then this block's. All its threads call it.
__device__ inline int take_slot(const FarTiles& far) {
    __shared__ int taken;
    if (threadIdx.x == 0) {
        int slot = static_cast<int>(blockIdx.x % far.slots);
        while (atomicExch(far.memory + slot, 1) != 0) slot = (slot + 1) % far.slots;
        __threadfence();
        taken = slot;
    }
    __syncthreads();
    return taken;
}

__device__ inline void free_slot(const FarTiles& far, int slot) {
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) atomicExch(far.memory + slot, 0);
}

template <class Team>
constexpr int team_block_threads = Team::threads > 64 ? Team::threads : 64;

template <class Family, class T, class Team, class Setting>
__global__ __launch_bounds__(
    team_block_threads<Team>,
    Tuning::resident_blocks<Family, T, Team>(
        team_block_threads<Team>)) void team_kernel(const __grid_constant__ KernelArguments
                                                        arguments,
                                                    const LaunchContext context,
                                                    const __grid_constant__ Parameters<Setting>
                                                        parameters) {
    using Workspace = teams::Workspace<Family, T, Team>;
    extern __shared__ __align__(16) unsigned char team_memory[];
    const TeamCall& call = arguments.team;
    const unsigned place = Team::threads > 32 ? 0 : threadIdx.x / Team::threads;
    const std::size_t item = std::size_t{blockIdx.x} * (blockDim.x / Team::threads) + place;
    const auto exchange = [&](Toward way) {
        exchange_with_slot<math::RealOf<T>>(arguments, context.mirror, blockDim.x / Team::threads,
                                            way);
    };

    // A successor that started any sooner would crowd the multiprocessors that come free first.
    if (!await_inputs<Successor::at_end>(context)) return;
    if (context.reports != nullptr) exchange(Toward::device);
    const bool lacks_room =
        Workspace::sure_tiles < Workspace::max_tiles && context.far.memory != nullptr;
    const int slot = lacks_room ? take_slot(context.far) : 0;
    // The shuffle keeps the address in a register. Otherwise every loop asks the hardware for it.
    const unsigned address =
        __shfl_sync(~0U, static_cast<unsigned>(__cvta_generic_to_shared(team_memory)), 0);
    const Workspace work{
        __cvta_shared_to_generic(address + place * Workspace::bytes(call.size, call.near_tiles)),
        call.size, call.near_tiles,
        reinterpret_cast<unsigned char*>(context.far.memory) + FarTiles::header_bytes +
            slot * context.far.slot_bytes};
    Status status = Status::ok;
    if (item < arguments.count) status = work.run_item(arguments, item, parameters.setting);
    if (lacks_room) free_slot(context.far, slot);

    if (context.reports != nullptr) exchange(Toward::host);
    report_to_host(context.reports, blockIdx.x, Team::rank() == 0 ? status : Status::ok);
}

template <class Family, class T, class Team,
          class Setting = typename teams::Routines<Family, T, Team>::Setting>
CudaKernels team_kernels_of() {
    using Workspace = teams::Workspace<Family, T, Team>;
    return {
        reinterpret_cast<const void*>(&team_kernel<Family, T, Team, Setting>),
        nullptr,
        Team::threads,
        Workspace::line_bytes,
        Workspace::tile_row_bytes,
        [](int routine) { return Workspace::count_tiles(static_cast<Family>(routine)).needed; }};
}

}  // namespace sprat::detail::cuda
