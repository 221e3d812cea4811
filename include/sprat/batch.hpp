// Batch calls: one operation on every item, where the items already are.
//
// Every call throws `Error`, before it writes anything, if the counts differ, if memory is on the
// wrong side, or if an output overlaps another operand. An output may be exactly an input.
#pragma once

#include <sprat/describe.hpp>
#include <sprat/error.hpp>
#include <sprat/ops.hpp>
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
/// returns; it never synchronises or allocates, and can be captured in a graph. The views must stay
/// valid until that work is done.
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

/// Enough for any count.
std::size_t scratch_size(const Operation& operation);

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
    return run(where, operation_of<Op>(), views, std::get<sizeof...(Index)>(arguments), &op);
}

}  // namespace detail

/// Runs any operation. The arguments are one view for each operand, then the statuses.
template <class Where, class Op, class... Arguments>
auto apply(Where where, const Op& op, Arguments&&... arguments) {
    static_assert(sizeof...(Arguments) == Op::Signature::size + 1,
                  "apply takes one view for each operand of the Signature, then the statuses");
    return detail::apply(where, op, std::forward_as_tuple(arguments...),
                         std::make_index_sequence<Op::Signature::size>{});
}

// Each call below is the one-matrix call of the same name, for every item.

template <class Where, class A, class X>
auto invert(Where where, View<A> a, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::Invert<typename A::Element, A::rows>{}, a, x, status);
}

/// B has 1 to 64 columns.
template <class Where, class A, class B, class X>
auto invert_multiply(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::InvertMultiply<typename A::Element, A::rows, B::cols>{}, a, b,
                        x, status);
}

/// B has 1 to 64 columns.
template <class Where, class A, class B, class X>
auto multiply(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::Multiply<typename A::Element, A::rows, A::cols, B::cols>{}, a,
                        b, x, status);
}

template <class Where, class A, class Sign, class Log>
auto log_determinant(Where where, View<A> a, View<Sign> sign, View<Log> log_abs,
                     Span<Status> status) {
    return batch::apply(where, ops::LogDeterminant<typename A::Element, A::rows>{}, a, sign,
                        log_abs, status);
}

template <class Where, class A, class L>
auto cholesky(Where where, View<A> a, View<L> l, Span<Status> status) {
    return batch::apply(where, ops::Cholesky<typename A::Element, A::rows>{}, a, l, status);
}

template <class Where, class A, class B, class X>
auto mahalanobis_squared(Where where, View<A> covariance, View<B> residual, View<X> x,
                         Span<Status> status) {
    return batch::apply(where, ops::MahalanobisSquared<typename A::Element, A::rows>{}, covariance,
                        residual, x, status);
}

template <class Where, class A, class Values, class Vectors>
auto eigh(Where where, View<A> a, View<Values> values, View<Vectors> vectors, Span<Status> status) {
    return batch::apply(where, ops::Eigh<typename A::Element, A::rows>{}, a, values, vectors,
                        status);
}

template <class Where, class A, class Values>
auto eigvalsh(Where where, View<A> a, View<Values> values, Span<Status> status) {
    return batch::apply(where, ops::Eigvalsh<typename A::Element, A::rows>{}, a, values, status);
}

template <class Where, class A, class V>
auto smallest_eigenvector(Where where, View<A> a, View<V> vector, Span<Status> status) {
    return batch::apply(where, ops::SmallestEigenvector<typename A::Element, A::rows>{}, a, vector,
                        status);
}

template <class Where, class A, class Function, class X>
auto eigh_map(Where where, View<A> a, const Function& f, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::EighMap<typename A::Element, A::rows, Function>(f), a, x,
                        status);
}

template <class Where, class A, class B, class Values, class Vectors, class X>
auto eigh_transform(Where where, View<A> a, View<B> b, View<Values> values, View<Vectors> vectors,
                    View<X> x, Span<Status> status) {
    return batch::apply(where, ops::EighTransform<typename A::Element, A::rows>{}, a, b, values,
                        vectors, x, status);
}

template <class Where, class A, class Values, class Vectors>
auto eig(Where where, View<A> a, View<Values> values, View<Vectors> vectors, Span<Status> status) {
    return batch::apply(where, ops::Eig<typename A::Element, A::rows>{}, a, values, vectors,
                        status);
}

template <class Where, class A, class U, class Values, class Vh>
auto svd(Where where, View<A> a, View<U> u, View<Values> values, View<Vh> vh, Span<Status> status) {
    return batch::apply(where, ops::Svd<typename A::Element, A::rows, A::cols>{}, a, u, values, vh,
                        status);
}

template <class Where, class A, class U, class Values, class Vh>
auto svd_full(Where where, View<A> a, View<U> u, View<Values> values, View<Vh> vh,
              Span<Status> status) {
    return batch::apply(where, ops::SvdFull<typename A::Element, A::rows, A::cols>{}, a, u, values,
                        vh, status);
}

template <class Where, class A, class Values>
auto svdvals(Where where, View<A> a, View<Values> values, Span<Status> status) {
    return batch::apply(where, ops::Svdvals<typename A::Element, A::rows, A::cols>{}, a, values,
                        status);
}

template <class Where, class A, class U, class P>
auto polar(Where where, View<A> a, View<U> u, View<P> p, Span<Status> status) {
    return batch::apply(where, ops::Polar<typename A::Element, A::rows, A::cols>{}, a, u, p,
                        status);
}

template <class Where, class A, class X>
auto nearest_rotation(Where where, View<A> a, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::NearestRotation<typename A::Element, A::rows>{}, a, x, status);
}

template <class Where, class A, class X>
auto pseudo_invert(Where where, View<A> a, View<X> x, Span<Status> status, Cutoff cutoff = {}) {
    return batch::apply(where, ops::PseudoInvert<typename A::Element, A::rows, A::cols>(cutoff), a,
                        x, status);
}

template <class Where, class A, class X, class Rank>
auto pseudo_invert_with_rank(Where where, View<A> a, View<X> x, View<Rank> rank,
                             Span<Status> status, Cutoff cutoff = {}) {
    return batch::apply(where,
                        ops::PseudoInvertWithRank<typename A::Element, A::rows, A::cols>(cutoff), a,
                        x, rank, status);
}

/// B has 1 to 64 columns.
template <class Where, class A, class B, class X>
auto least_squares(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status,
                   Cutoff cutoff = {}) {
    return batch::apply(where,
                        ops::LeastSquares<typename A::Element, A::rows, A::cols, B::cols>(cutoff),
                        a, b, x, status);
}

template <class Where, class A, class B, class X, class Rank>
auto least_squares_with_rank(Where where, View<A> a, View<B> b, View<X> x, View<Rank> rank,
                             Span<Status> status, Cutoff cutoff = {}) {
    using Op = ops::LeastSquaresWithRank<typename A::Element, A::rows, A::cols, B::cols>;
    return batch::apply(where, Op(cutoff), a, b, x, rank, status);
}

template <class Where, class X, class P, class F, class Q>
auto kalman_predict(Where where, View<X> x, View<P> p, View<F> f, View<Q> q, Span<Status> status) {
    return batch::apply(where, ops::KalmanPredict<typename X::Element, X::rows>{}, x, p, f, q,
                        status);
}

template <class Where, class X, class P, class Z, class H, class R>
auto kalman_update(Where where, View<X> x, View<P> p, View<Z> z, View<H> h, View<R> r,
                   Span<Status> status) {
    return batch::apply(where, ops::KalmanUpdate<typename X::Element, X::rows, Z::rows>{}, x, p, z,
                        h, r, status);
}

}  // namespace batch
}  // namespace sprat
