// A team's accesses are too narrow for the bus. So in a frame it works on a mirror of the slot in
// device memory, and each block moves its own items between the two. All its threads call these.
#pragma once

#include <sprat/detail/cuda/signals.hpp>
#include <sprat/detail/kernel_arguments.hpp>

namespace sprat::detail::cuda {

/// Copies `bytes` from `source` to `distance` bytes further on, which is a multiple of 16.
__device__ inline void copy_across(const unsigned char* source, unsigned bytes,
                                   std::ptrdiff_t distance) {
    constexpr unsigned chunk = sizeof(uint4);
    constexpr unsigned in_flight = 4;
    auto* const target = const_cast<unsigned char*>(source) + distance;
    const unsigned head =
        ::min(bytes, static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(source) % chunk));
    const unsigned chunks = (bytes - head) / chunk;
    const unsigned edge = threadIdx.x < head ? threadIdx.x : threadIdx.x + chunks * chunk;
    const unsigned char of_edge = edge < bytes ? source[edge] : 0;
#pragma unroll 1
    for (unsigned first = threadIdx.x; first < chunks; first += in_flight * blockDim.x) {
        uint4 values[in_flight];
#pragma unroll
        for (unsigned k = 0, i = first; k < in_flight; ++k, i += blockDim.x) {
            if (i < chunks) values[k] = reinterpret_cast<const uint4*>(source + head)[i];
        }
#pragma unroll
        for (unsigned k = 0, i = first; k < in_flight; ++k, i += blockDim.x) {
            if (i < chunks) reinterpret_cast<uint4*>(target + head)[i] = values[k];
        }
    }
    if (edge < bytes) target[edge] = of_edge;
}

enum class Toward { device, host };

/// Moves the inputs and preset statuses, or the outputs and statuses, of this block's `items`.
template <class Real>
__device__ __noinline__ void exchange_with_slot(const KernelArguments& arguments, Mirror mirror,
                                                unsigned items, Toward way) {
    const std::size_t first = std::size_t{blockIdx.x} * items;
    const auto count = static_cast<unsigned>(::min(arguments.count - first, std::size_t{items}));
    const bool is_inward = way == Toward::device;
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i <= arguments.team.operands; ++i) {
        const bool is_status = i == arguments.team.operands;
        const bool is_due =
            is_status ? !is_inward || arguments.has_preset_status
                      : (mirror.operands >> i & 1) != 0 && (i < arguments.team.inputs) == is_inward;
        if (!is_due) continue;
        const auto bytes = static_cast<unsigned>(
            is_status ? sizeof(Status) : arguments.operands[i].item_step * sizeof(Real));
        const auto* const on_device =
            static_cast<const unsigned char*>(is_status ? arguments.status
                                                        : arguments.operands[i].data) +
            first * bytes;
        copy_across(on_device + (is_inward ? mirror.to_slot : 0), count * bytes,
                    is_inward ? -mirror.to_slot : mirror.to_slot);
    }
    __syncthreads();
}

}  // namespace sprat::detail::cuda
