// Runs an operation over a batch, one item per thread. An item that goes by column has one thread
// for each column.
#pragma once

#include <sprat/detail/cuda/frame.cuh>
#include <sprat/detail/cuda/tuning.hpp>
#include <sprat/detail/cuda/warp_transfer.cuh>
#include <sprat/detail/operand_values.hpp>

namespace sprat::detail::cuda {

/// From block_sums.cuh, which only operations with sums need, and which is slow to compile.
template <class Signature>
struct BlockSums;

/// Reading the inputs again after a rejected attempt frees their registers during it.
template <class Op, class Values, class ReadAgain>
__device__ __forceinline__ Status compute(const Op& op, Values& values, ReadAgain read_again) {
    if constexpr (has_attempt<Op>) {
        if (values.attempt(op)) return Status::ok;
        asm volatile("" ::: "memory");
        read_again();
    }
    return values.compute(op);
}

template <class Signature, class Values>
__device__ __forceinline__ void blank_outputs(Values& values) {
    Signature::for_each([&](auto operand) {
        if constexpr (is_blanked(operand.role)) {
            values[operand] =
                Verdict<typename Signature::Scalar>(Status::skipped).or_nan(values[operand]);
        }
    });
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

/// One block's worth of items. Returns the status for this thread to report.
template <class Op, class Arguments, class Sums>
__device__ __forceinline__ Status run_round(const Op& op, const Arguments& arguments,
                                            std::size_t round, Sums sums) {
    using Signature = typename Op::Signature;
    using Scalar = typename Signature::Scalar;
    using Transfer = decltype(transfer_for(Signature{}));
    __shared__ alignas(16) unsigned char shared[block_threads / warp_threads][Transfer::bytes];

    const int columns = arguments.columns;
    std::size_t item = round * block_threads + threadIdx.x;
    int column = 0;
    if (columns > 1) {
        const unsigned items = block_threads / columns;
        column = static_cast<int>(threadIdx.x % columns);
        item =
            threadIdx.x / columns < items ? round * items + threadIdx.x / columns : arguments.count;
    }
    const bool is_live = item < arguments.count;

    Status status = is_live ? arguments.first_status(item) : Status::ok;
    std::ptrdiff_t places[Signature::size];
    // Operands often share their indices, which may be across the bus.
    const std::int32_t* last_indices = nullptr;
    auto index = static_cast<std::ptrdiff_t>(item);
    Signature::for_each([&](auto operand) {
        const Access& access = arguments.operands[operand.index];
        places[operand.index] = item;
        if (!operand.is_read || !is_live || access.is_dense) return;
        if (access.indices != last_indices) index = access.index_of(item);
        last_indices = access.indices;
        places[operand.index] = access.checked(index, status);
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
    transfer.load(values, [&](auto operand) { return address(operand, has_inputs); }, columns == 1);
    if (has_inputs) {
        const auto inputs = values;
        status = compute(op, values, [&] {
            if constexpr (Transfer::is_at_once) {
                transfer.read(values);
            } else {
                values = inputs;
            }
        });
    }
    if (columns > 1) status = combine_columns(status, column, columns, is_live);

    if (status != Status::ok) blank_outputs<Signature>(values);
    transfer.store(
        values,
        [&](auto operand) {
            return address(operand, is_live && arguments.operands[operand.index].data != nullptr &&
                                        (is_blanked(operand.role) || status == Status::ok));
        },
        columns == 1);
    if constexpr (Signature::sum_scalars > 0) sums->add(values, is_live, status);
    if (!is_live || column != 0) return Status::ok;
    arguments.status[item] = status;
    return status;
}

template <class Op>
__global__ __launch_bounds__(block_threads) void general_kernel(
    const __grid_constant__ ArgumentsFor<Op::Signature::size> arguments,
    const LaunchContext context, const __grid_constant__ Op op) {
    if (!await_inputs(context)) return;
    if constexpr (Op::Signature::sum_scalars > 0) {
        __shared__ BlockSums<typename Op::Signature> sums;
        sums.clear();
        for (int round = 0; round < context.rounds; ++round) {
            run_round(op, arguments, std::size_t{blockIdx.x} * context.rounds + round, &sums);
        }
        if (sums.finish(arguments.operands, context))
            report_to_host(context.reports, 0, Status::ok);
    } else {
        report_to_host(context.reports, blockIdx.x, run_round(op, arguments, blockIdx.x, nullptr));
    }
}

/// A short kernel is done in less time than the general one takes to fetch its instructions.
template <class Op>
__global__ __launch_bounds__(block_threads) void plain_kernel(
    const __grid_constant__ ArgumentsFor<Op::Signature::size> arguments,
    const LaunchContext context, const __grid_constant__ Op op) {
    using Signature = typename Op::Signature;
    using Transfer = decltype(transfer_for(Signature{}));
    __shared__ alignas(16) unsigned char shared[block_threads / warp_threads][Transfer::bytes];
    const Transfer transfer(shared[threadIdx.x / warp_threads], arguments.operands);
    const std::size_t block_first = std::size_t{blockIdx.x} * block_threads;
    const int warp_first = static_cast<int>(threadIdx.x) - lane();
    const int count =
        static_cast<int>(::min(arguments.count - block_first, std::size_t{block_threads})) -
        warp_first;

    if (!await_inputs(context)) return;
    transfer.fetch_plain(block_first + warp_first, count);
    typename Signature::template Values<typename Signature::Scalar> values;
    transfer.read_plain(values);
    Status status = Status::ok;
    if (lane() < count) {
        status = compute(op, values, [&] { transfer.read_plain(values); });
        if (status != Status::ok) blank_outputs<Signature>(values);
        arguments.status[block_first + threadIdx.x] = status;
    }
    transfer.store_plain(values, block_first + warp_first, count);
    report_to_host(context.reports, blockIdx.x, status);
}

template <class Op>
CudaKernels kernels_of() {
    using Signature = typename Op::Signature;
    constexpr bool is_short =
        !math::is_compact_code &&
        (Signature::scalars <= Tuning::max_plain_scalars || has_attempt<Op>) &&
        decltype(transfer_for(Signature{}))::is_at_once && Signature::sum_scalars == 0 &&
        !Signature::has_state;
    CudaKernels kernels{reinterpret_cast<const void*>(&general_kernel<Op>)};
    if constexpr (is_short) kernels.plain = reinterpret_cast<const void*>(&plain_kernel<Op>);
    return kernels;
}

}  // namespace sprat::detail::cuda
