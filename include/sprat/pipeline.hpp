// A stream of frames through one operation. docs/realtime.md states the guarantees.
#pragma once

#include <sprat/ops.hpp>
#include <sprat/pipeline/runtime.hpp>
#include <tuple>

namespace sprat {
namespace detail {

template <Role TheRole, class Signature>
struct WithRole;

/// The operands that have one role.
template <Role TheRole, class... Operands>
struct WithRole<TheRole, Signature<Operands...>> {
    using Items = decltype(std::tuple_cat(
        std::conditional_t<Operands::role == TheRole, std::tuple<typename Operands::Item>,
                           std::tuple<>>{}...));

    /// The place in the signature of the nth of them.
    static constexpr int place(int nth) {
        constexpr Role roles[] = {Operands::role...};
        int index = 0;
        while (roles[index] != TheRole || nth-- > 0) ++index;
        return index;
    }
};

template <Role TheRole, int Nth, class Op, class Holder>
auto items_of(const Holder& holder) {
    using Selection = WithRole<TheRole, typename Op::Signature>;
    using Item = std::tuple_element_t<Nth, typename Selection::Items>;
    const ArrayView array = holder.operand(Selection::place(Nth));
    return Span<Item>(static_cast<Item*>(array.data), array.count, Memory::host);
}

template <class Item>
Span<const Item> read_only(const Span<Item>& items) {
    return items;
}

}  // namespace detail

template <class Op>
class Frame : public RuntimeFrame {
public:
    Frame() = default;
    explicit Frame(RuntimeFrame&& frame) : RuntimeFrame(std::move(frame)) {}

    /// The items of the nth input, to be written.
    template <int Nth = 0>
    auto input() const {
        return detail::items_of<Role::input, Nth, Op>(*this);
    }
};

template <class Op>
class Result : public RuntimeResult {
public:
    Result() = default;
    explicit Result(RuntimeResult&& result) : RuntimeResult(std::move(result)) {}

    template <int Nth = 0>
    auto input() const {
        return detail::read_only(detail::items_of<Role::input, Nth, Op>(*this));
    }
    template <int Nth = 0>
    auto output() const {
        return detail::read_only(detail::items_of<Role::output, Nth, Op>(*this));
    }
};

template <class Op,
          class Inputs = typename detail::WithRole<Role::input, typename Op::Signature>::Items>
class Pipeline;

/// Construction allocates and warms everything, and throws `Error` on a bad or refused setting.
/// After that, calls report through their return values.
template <class Op, class... Inputs>
class Pipeline<Op, std::tuple<Inputs...>> : public PipelineBase {
public:
    /// Results come from `poll` and `process`, on the caller's thread.
    explicit Pipeline(Op /*operation*/, const PipelineOptions& options = {})
        : PipelineBase(operation_of<Op>(), options, nullptr) {}

    /// `callback(const Result<Op>&)` gets every frame, in submit order, on the pipeline's thread.
    template <class Function>
    Pipeline(Op /*operation*/, const PipelineOptions& options, Function callback)
        : PipelineBase(operation_of<Op>(), options,
                       [callback = std::move(callback)](RuntimeResult& untyped) mutable {
                           const Result<Op> result(std::move(untyped));
                           callback(result);
                       }) {}

    /// A slot for `count` items. With none free, `PipelineOptions::when_full` applies.
    Frame<Op> acquire(std::size_t count, const FrameOptions& frame = {}) {
        return Frame<Op>(PipelineBase::acquire(count, frame, true));
    }

    /// As `acquire`, but answers `full` instead of waiting.
    Frame<Op> try_acquire(std::size_t count, const FrameOptions& frame = {}) {
        return Frame<Op>(PipelineBase::acquire(count, frame, false));
    }

    /// Acquires a slot, copies host memory into it and submits it.
    Reply submit(const View<const Inputs>&... inputs, const FrameOptions& frame = {}) {
        const ArrayView arrays[] = {inputs.array()...};
        return PipelineBase::submit(arrays, frame);
    }

    /// Submits a frame and waits for its result. If the wait for the result times out or would
    /// deadlock, the frame counts as `cancelled`.
    Result<Op> process(const View<const Inputs>&... inputs, const FrameOptions& frame = {}) {
        const ArrayView arrays[] = {inputs.array()...};
        return Result<Op>(PipelineBase::process(arrays, frame));
    }

    /// The next result in submit order, if one is ready within `timeout`.
    Result<Op> poll(Duration timeout = {}) { return Result<Op>(PipelineBase::poll(timeout)); }
};

template <class Op, class... Rest>
Pipeline(Op, Rest...) -> Pipeline<Op>;

}  // namespace sprat
