// Runs an operation over a batch, one item per thread.
#pragma once

#include <sprat/cuda/frame.cuh>
#include <sprat/cuda/warp_tile.cuh>
#include <sprat/operation.hpp>

namespace sprat::cuda {

template <class Op>
using ValuesOf = typename Op::Signature::template Values<typename Op::Signature::Scalar>;

/// `load` fills the inputs. Loading them twice frees their registers during the attempt.
template <class Op, class Load>
__device__ __forceinline__ Status compute(ValuesOf<Op>& values, Load load) {
    const Op op;
    load();
    if constexpr (detail::has_attempt<Op>) {
        if (values.attempt(op)) return Status::ok;
        asm volatile("" ::: "memory");
        load();
    }
    return values.call(op);
}

/// Where each operand's tile lies in a warp's shared memory. Outputs reuse the inputs' space.
template <class... Operands>
struct TileLayout {
    __host__ __device__ static constexpr int offset(bool is_written, int index) {
        int position = 0;
        int bytes = 0;
        ((bytes += position++ < index && Operands::is_written == is_written
                       ? WarpTile<typename Operands::Item>::bytes
                       : 0),
         ...);
        return bytes;
    }
    static constexpr int bytes = offset(false, max_operands) > offset(true, max_operands)
                                     ? offset(false, max_operands)
                                     : offset(true, max_operands);
};
template <class... Operands>
__device__ TileLayout<Operands...> tile_layout(Signature<Operands...>);

/// For operands that are all dense and aligned to 16 bytes.
template <class Op>
__global__ __launch_bounds__(block_threads) void dense_kernel(
    const __grid_constant__ KernelArguments arguments, const FrameSignals signals) {
    using Signature = typename Op::Signature;
    using Layout = decltype(tile_layout(Signature{}));
    __shared__ alignas(16) unsigned char shared[block_threads / warp_threads][Layout::bytes];

    const std::size_t block_first = std::size_t{blockIdx.x} * block_threads;
    const int block_count = ::min(arguments.count - block_first, std::size_t{block_threads});
    const int warp = threadIdx.x / warp_threads;
    const int count = ::min(block_count - warp * warp_threads, warp_threads);
    const bool is_live = static_cast<int>(threadIdx.x) < block_count;
    const auto tile = [&](auto operand) {
        constexpr int offset = Layout::offset(operand.is_written, operand.index);
        return WarpTile<typename decltype(operand)::Item>(shared[warp] + offset);
    };
    const auto items = [&](auto operand) {
        using Item = typename decltype(operand)::Item;
        return static_cast<Item*>(arguments.operands[operand.index].data) + block_first +
               warp * warp_threads;
    };

    if (!await_inputs(signals)) return;
    Signature::for_each([&](auto operand) {
        if constexpr (operand.is_read) tile(operand).fetch(items(operand), count);
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();

    ValuesOf<Op> values;
    Status status = Status::ok;
    if (is_live) {
        status = compute<Op>(values, [&] {
            Signature::for_each([&](auto operand) {
                if constexpr (operand.is_read) tile(operand).read(values[operand]);
            });
        });
        arguments.status[block_first + threadIdx.x] = status;
    }
    __syncwarp();
    Signature::for_each([&](auto operand) {
        if constexpr (operand.is_written) {
            if (is_live) tile(operand).write(values[operand]);
        }
    });
    __syncwarp();
    Signature::for_each([&](auto operand) {
        if constexpr (operand.is_written) tile(operand).flush(items(operand), count);
    });
    report_to_host(signals, status != Status::ok);
}

/// For any layout. An item that goes by column has one thread for each column.
template <class Op>
__global__ __launch_bounds__(block_threads) void strided_kernel(
    const __grid_constant__ KernelArguments arguments, const FrameSignals signals) {
    using Signature = typename Op::Signature;
    using Scalar = typename Signature::Scalar;
    __shared__ Status of_thread[block_threads];

    const int columns = arguments.columns;
    const int column = threadIdx.x % columns;
    const std::size_t block_items = block_threads / columns;
    const std::size_t block_end = ::min((blockIdx.x + 1) * block_items, arguments.count);
    const std::size_t item = blockIdx.x * block_items + threadIdx.x / columns;
    const bool is_live = item < block_end;
    const auto for_each_entry = [&](auto operand, auto visit) {
        using Item = typename decltype(operand)::Item;
        const Access& access = arguments.operands[operand.index];
        Scalar* const entries = static_cast<Scalar*>(access.data) +
                                static_cast<std::ptrdiff_t>(item) * access.strides.item +
                                column * access.column_step;
#pragma unroll
        for (int i = 0; i < Item::size; ++i) {
            visit(
                i,
                entries[i / Item::cols * access.strides.row + i % Item::cols * access.strides.col]);
        }
    };

    if (!await_inputs(signals)) return;
    ValuesOf<Op> values;
    Status status = Status::ok;
    if (is_live) {
        status = compute<Op>(values, [&] {
            Signature::for_each([&](auto operand) {
                if constexpr (operand.is_read) {
                    for_each_entry(operand,
                                   [&](int i, Scalar entry) { values[operand][i] = entry; });
                }
            });
        });
    }
    if (columns > 1 && __syncthreads_or(status != Status::ok) != 0) {
        of_thread[threadIdx.x] = status;
        __syncthreads();
        for (int other = 0; is_live && other < columns; ++other) {
            status = combined(status, of_thread[threadIdx.x - column + other]);
        }
    }
    if (is_live) {
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_written) {
                for_each_entry(operand, [&](int i, Scalar& entry) {
                    entry = status == Status::ok ? values[operand][i] : math::Limits<Scalar>::nan;
                });
            }
        });
        if (column == 0) arguments.status[item] = status;
    }
    report_to_host(signals, column == 0 && status != Status::ok);
}

template <class Op>
CudaKernels kernels_of() {
    return {reinterpret_cast<const void*>(&dense_kernel<Op>),
            reinterpret_cast<const void*>(&strided_kernel<Op>)};
}

}  // namespace sprat::cuda
