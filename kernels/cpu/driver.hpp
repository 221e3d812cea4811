#pragma once

#include <sprat/detail/implementation.hpp>

namespace sprat::detail::cpu {

/// A range of a checked batch, for one thread.
struct Task {
    const Operation& operation;
    const Binding& binding;
    const CpuKernels& kernels;
    const KernelArguments& arguments;
    const void* parameters;
    std::size_t begin;
    std::size_t end;
    /// The status of item `begin`, and of those after it.
    Status* status;
    /// Receives all the range's sums, one after another.
    double* sums;
};

/// The most doubles in an operation's sums.
inline constexpr int max_sum_scalars = max_operands * max_item_entries * 2;

inline void add_to_counts(Status status, ItemCounts& counts) {
    counts += {is_failure(status), status == Status::skipped};
}

ItemCounts drive(const Task& task);
/// For a B and a result that are wider than the kernel's.
ItemCounts drive_by_column(const Task& task);

}  // namespace sprat::detail::cpu
