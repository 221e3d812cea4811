// Runs an operation over a batch, one item per thread. An item that goes by column has one thread
// for each column.
#pragma once

#include <sprat/cuda/block_sums.cuh>
#include <sprat/cuda/frame.cuh>
#include <sprat/cuda/warp_transfer.cuh>

namespace sprat::cuda {

template <class Op, class Transfer, class Values>
__device__ __forceinline__ Status compute(const Op& op, const Transfer& transfer, Values& values) {
    if constexpr (detail::has_attempt<Op>) {
        const Values inputs = values;
        if (values.attempt(op)) return Status::ok;
        if constexpr (Transfer::is_at_once) {
            // Reading the inputs again frees their registers during the attempt.
            asm volatile("" ::: "memory");
            transfer.read(values);
        } else {
            values = inputs;
        }
    }
    return values.compute(op);
}

/// The status of the item that this thread has one column of. All threads call it.
__device__ __forceinline__ Status combine_columns(Status status, int column, int columns,
                                                  bool is_live) {
    __shared__ Status of_thread[block_threads];
    of_thread[threadIdx.x] = status;
    if (__syncthreads_or(static_cast<int>(status)) == 0) return status;
    for (int other = 0; is_live && other < columns; ++other)
        status = combined(status, of_thread[threadIdx.x - column + other]);
    return status;
}

/// One block's worth of items. Returns this thread's part of the block's report.
template <class Op, class Arguments, class Sums>
__device__ __forceinline__ std::uint32_t run_tile(const Op& op, const Arguments& arguments,
                                                  std::size_t tile, Sums& sums) {
    using Signature = typename Op::Signature;
    using Scalar = typename Signature::Scalar;
    using Transfer = decltype(transfer_for(Signature{}));
    __shared__ alignas(16) unsigned char shared[block_threads / warp_threads][Transfer::bytes];

    const int columns = arguments.columns;
    std::size_t item = tile * block_threads + threadIdx.x;
    int column = 0;
    if (columns > 1) {
        const unsigned items = block_threads / columns;
        column = static_cast<int>(threadIdx.x % columns);
        item =
            threadIdx.x / columns < items ? tile * items + threadIdx.x / columns : arguments.count;
    }
    const bool is_live = item < arguments.count;

    Status status = is_live && arguments.has_marks ? arguments.status[item] : Status::ok;
    std::ptrdiff_t places[Signature::size];
    Signature::for_each([&](auto operand) {
        const Access& access = arguments.operands[operand.index];
        places[operand.index] =
            operand.is_read && is_live && !access.is_dense ? access.locate(item, status) : item;
    });
    const auto address = [&](auto operand, bool is_wanted) {
        const Access& access = arguments.operands[operand.index];
        const std::ptrdiff_t place = operand.is_stored ? item : places[operand.index];
        return is_wanted ? static_cast<Scalar*>(access.data) + place * access.item_step +
                               column * access.column_step
                         : nullptr;
    };

    typename Signature::template Values<Scalar> values;
    const Transfer transfer(shared[threadIdx.x / warp_threads], arguments.operands);
    const bool has_inputs = is_live && status == Status::ok;
    transfer.load(
        values, [&](auto operand) { return address(operand, has_inputs); },
        __all_sync(whole_warp, has_inputs) != 0);
    if (has_inputs) status = compute(op, transfer, values);
    if (columns > 1) status = combine_columns(status, column, columns, is_live);

    if (status != Status::ok) {
        Signature::for_each([&](auto operand) {
            if constexpr (operand.role == Role::output)
                values[operand] = Verdict<Scalar>(Status::skipped).or_nan(values[operand]);
        });
    }
    transfer.store(values, [&](auto operand) {
        return address(operand, is_live && arguments.operands[operand.index].data != nullptr &&
                                    (operand.role == Role::output || status == Status::ok));
    });
    if constexpr (Signature::sum_scalars > 0) sums.add(values, is_live, status);
    if (!is_live || column != 0) return 0;
    arguments.status[item] = status;
    return status == Status::ok ? 0 : status == Status::skipped ? BlockReport::one_skipped : 1;
}

template <class Op>
__global__ __launch_bounds__(block_threads) void kernel(
    const __grid_constant__ ArgumentsFor<Op::Signature::size> arguments,
    const LaunchContext context, const __grid_constant__ Op op) {
    if (!await_inputs(context)) return;
    std::uint32_t tally = 0;
    if constexpr (Op::Signature::sum_scalars > 0) {
        __shared__ BlockSums<typename Op::Signature> sums;
        sums.clear();
        for (int tile = 0; tile < context.tiles_per_block; ++tile) {
            tally += run_tile(op, arguments,
                              std::size_t{blockIdx.x} * context.tiles_per_block + tile, sums);
        }
        sums.finish(arguments.operands, context);
    } else {
        tally = run_tile(op, arguments, blockIdx.x, tally);
    }
    report_to_host(context, tally);
}

template <class Op>
const void* kernel_of() {
    return reinterpret_cast<const void*>(&kernel<Op>);
}

}  // namespace sprat::cuda
