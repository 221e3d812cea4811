// Batch calls: one operation on every item, where the items already are.
//
// Every call throws `Error`, before it writes anything, if the counts differ, if memory is on the
// wrong side, or if an output overlaps another operand. An output may be exactly an input.
// The files in `ops` have a call for each built-in operation.
#pragma once

#include <sprat/detail/describe.hpp>
#include <sprat/error.hpp>
#include <tuple>

struct CUstream_st;  // What `cudaStream_t` points to.

namespace sprat {

/// Runs on host memory. The call returns when it is done, with its `ItemCounts`.
struct Cpu {
    int threads = 1;
    /// For built-in operations.
    InstructionSet instruction_set = best_instruction_set();
};

/// Runs on memory that the current GPU can reach. The call enqueues its work on `stream` and
/// returns; it never synchronises, and can be captured in a graph. The views must stay valid until
/// that work is done. It allocates, in stream order, only for matrices that outgrow shared memory.
struct Cuda {
    CUstream_st* stream = nullptr;
    /// For an operation with sums: `batch::scratch_size` doubles that no concurrent call uses.
    Span<double> scratch{};
    /// For an operation with sums: null, or where the GPU writes how many items it left out.
    ItemCounts* counts = nullptr;
};

namespace batch {

/// Runs an operation chosen at run time, on one view for each of its operands. A sum's view is one
/// matrix of doubles. `parameters` replaces the operation's own.
ItemCounts run(Cpu where, const Operation& operation, Span<const ArrayView> operands,
               Span<Status> status, const void* parameters = nullptr);
void run(Cuda where, const Operation& operation, Span<const ArrayView> operands,
         Span<Status> status, const void* parameters = nullptr);

/// The doubles of scratch memory that a call needs, whatever its count.
std::size_t scratch_size(const Operation& operation);

}  // namespace batch

namespace detail {

template <class... Operands, class... Items>
std::array<ArrayView, sizeof...(Items)> checked_views(Signature<Operands...> /*unused*/,
                                                      const View<Items>&... views) {
    static_assert(
        (std::is_same_v<std::remove_const_t<Items>, typename Operands::Stored> && ...),
        "a view's shape or type is not the one that the operation declares (a sum is in double)");
    static_assert(
        !(((Operands::is_stored || Operands::is_sum) && std::is_const_v<Items>) || ...),
        "the view of an output, a state or a sum must not be const, gathered or one for all");
    return {views.array()...};
}

template <class Where, class Op, class Arguments, std::size_t... Index>
auto apply(Where where, const Op& op, Arguments arguments,
           std::index_sequence<Index...> /*unused*/) {
    const auto views = checked_views(typename Op::Signature{}, std::get<Index>(arguments)...);
    return batch::run(where, operation_of<Op>(), views, std::get<sizeof...(Index)>(arguments), &op);
}

}  // namespace detail

/// Runs any operation. The arguments are one view for each operand, then the statuses.
template <class Where, class Op, class... Arguments>
auto batch::apply(Where where, const Op& op, Arguments&&... arguments) {
    static_assert(sizeof...(Arguments) == Op::Signature::size + 1,
                  "apply takes one view for each operand of the Signature, then the statuses");
    return detail::apply(where, op, std::forward_as_tuple(arguments...),
                         std::make_index_sequence<Op::Signature::size>{});
}

}  // namespace sprat
