// Batch calls: one operation on every item, where the items already are.
//
// Every call throws `Error`, before it writes anything, if the counts differ, if memory is on the
// wrong side, or if an output overlaps another operand. An output may be exactly an input.
#pragma once

#include <sprat/error.hpp>
#include <sprat/operation.hpp>
#include <sprat/ops.hpp>

struct CUstream_st;  // What `cudaStream_t` points to.

namespace sprat {

/// Runs on host memory. The call returns when it is done, with the number of failed items.
struct Cpu {
    int threads = 1;
    InstructionSet instruction_set = best_instruction_set();
};

/// Runs on memory that the current GPU can reach. The call enqueues one kernel on `stream` and
/// returns; it never synchronises or allocates, and can be captured in a graph. The views must stay
/// valid until that work is done.
struct Cuda {
    CUstream_st* stream = nullptr;
};

namespace batch {

/// Runs an operation chosen at run time. `operands` has one view for each of its operands.
std::size_t run(Cpu where, const Operation& operation, Span<const ArrayView> operands,
                Span<Status> status);
void run(Cuda where, const Operation& operation, Span<const ArrayView> operands,
         Span<Status> status);

namespace detail {

template <class Op, class Where, class... Operands, class... Items>
auto run_declared(Where where, Signature<Operands...> /*unused*/, Span<Status> status,
                  const View<Items>&... views) {
    static_assert((std::is_same_v<std::remove_const_t<Items>, typename Operands::Item> && ...),
                  "a view's shape or scalar type is not the one that the operation declares");
    static_assert(!((Operands::is_written && std::is_const_v<Items>) || ...),
                  "an output view must not be const");
    const ArrayView arrays[] = {views.array()...};
    return run(where, operation_of<Op>(), arrays, status);
}

template <class Op, class Where, class... Items>
auto run_typed(Where where, Span<Status> status, const View<Items>&... views) {
    return run_declared<Op>(where, typename Op::Signature{}, status, views...);
}

}  // namespace detail

/// X = A⁻¹ for each item.
template <class Where, class A, class X>
auto invert(Where where, View<A> a, View<X> x, Span<Status> status) {
    return detail::run_typed<ops::Invert<typename A::Element, A::rows>>(where, status, a, x);
}

/// X = A⁻¹B for each item, by pivoted LU. B has 1 to 64 columns.
template <class Where, class A, class B, class X>
auto invert_multiply(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status) {
    using Op = ops::InvertMultiply<typename A::Element, A::rows, B::cols>;
    return detail::run_typed<Op>(where, status, a, b, x);
}

/// A = VΛVᵀ for each item, as `sprat::eigh` defines it.
template <class Where, class A, class Values, class Vectors>
auto eigh(Where where, View<A> a, View<Values> values, View<Vectors> vectors, Span<Status> status) {
    using Op = ops::Eigh<typename A::Element, A::rows>;
    return detail::run_typed<Op>(where, status, a, values, vectors);
}

}  // namespace batch
}  // namespace sprat
