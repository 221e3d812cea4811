// A stream of frames through one operation. docs/realtime.md states the guarantees.
#pragma once

#include <sprat/detail/describe.hpp>
#include <sprat/detail/selection.hpp>

namespace sprat {

template <class Op>
class Frame : public RuntimeFrame {
public:
    Frame() = default;
    explicit Frame(RuntimeFrame&& frame) : RuntimeFrame(std::move(frame)) {}

    /// The items of the nth `In` operand, to be written.
    template <int Nth = 0>
    auto input() const& {
        return detail::items_of<Op, Role::input, Nth>(*this);
    }
    template <int Nth = 0>
    void input() const&& = delete;  // Name the frame first: its views end with it.

    /// Replaces the operation object, and so its parameters, for this frame alone. `submit` checks
    /// them.
    void set_operation(const Op& op) const {
        if (*this) std::memcpy(parameters(), &op, sizeof op);
    }
};

template <class Op>
class Result : public RuntimeResult {
public:
    Result() = default;
    explicit Result(RuntimeResult&& result) : RuntimeResult(std::move(result)) {}

    template <int Nth = 0>
    auto input() const& {
        return detail::read_only(detail::items_of<Op, Role::input, Nth>(*this));
    }
    template <int Nth = 0>
    void input() const&& = delete;  // Name the result first: its views end with it.

    template <int Nth = 0>
    auto output() const& {
        return detail::read_only(detail::items_of<Op, Role::output, Nth>(*this));
    }
    template <int Nth = 0>
    void output() const&& = delete;  // Name the result first: its views end with it.

    /// The nth `Sum` operand, in double. NaN if the frame has no results.
    template <int Nth = 0>
    auto sum() const {
        const auto items = detail::items_of<Op, Role::sum, Nth>(*this);
        return items.empty()
                   ? Verdict<double>(Status::skipped).or_nan(std::decay_t<decltype(items[0])>{})
                   : items[0];
    }
};

template <class Op, class Arguments = detail::FrameArguments<typename Op::Signature>>
class Pipeline;

/// Construction allocates and warms everything, and throws `Error` on a bad or refused setting.
/// After that, calls report through their return values.
///
/// A frame's `Arguments` are a host view for each `In` operand, then a span of indices if any
/// operand is `Indexed`. An operation with neither takes the number of items.
template <class Op, class... Arguments>
class Pipeline<Op, std::tuple<Arguments...>> : public PipelineBase {
    using Staying =
        detail::WithRole<typename Op::Signature, Role::resident, Role::indexed, Role::state>;

public:
    /// Results come from `poll` and `process`, on the caller's thread.
    explicit Pipeline(const Op& op, const PipelineOptions& options = {})
        : PipelineBase(operation_of(op), options, nullptr) {}

    /// `callback(const Result<Op>&)` gets every frame, in submit order, on the pipeline's thread.
    template <class Function>
    Pipeline(const Op& op, const PipelineOptions& options, Function callback)
        : PipelineBase(operation_of(op), options,
                       [callback = std::move(callback)](RuntimeResult& untyped) mutable {
                           const Result<Op> result(std::move(untyped));
                           callback(result);
                       }) {}

    /// A slot for `count` items. With none free, `PipelineOptions::when_full` applies.
    [[nodiscard]] Frame<Op> acquire(std::size_t count, const FrameOptions& frame = {}) {
        return Frame<Op>(PipelineBase::acquire(count, frame, true));
    }

    /// As `acquire`, but answers `full` instead of waiting.
    [[nodiscard]] Frame<Op> try_acquire(std::size_t count, const FrameOptions& frame = {}) {
        return Frame<Op>(PipelineBase::acquire(count, frame, false));
    }

    /// Acquires a slot, copies the arguments into it and submits it.
    Reply submit(const Arguments&... arguments, const FrameOptions& frame = {}) {
        return PipelineBase::submit(detail::CollectedInputs(nullptr, arguments...).inputs(), frame);
    }
    /// With this operation object, and so these parameters, for this frame alone.
    Reply submit(const Op& op, const Arguments&... arguments, const FrameOptions& frame = {}) {
        return PipelineBase::submit(detail::CollectedInputs(&op, arguments...).inputs(), frame);
    }

    /// Submits a frame and waits for its result. On `timed_out` it got no slot, and nothing ran. If
    /// the wait for the result is given up, the reply is `abandoned`: the frame still runs and
    /// updates state, but its results are discarded and it counts as `cancelled`.
    [[nodiscard]] Result<Op> process(const Arguments&... arguments,
                                     const FrameOptions& frame = {}) {
        return Result<Op>(
            PipelineBase::process(detail::CollectedInputs(nullptr, arguments...).inputs(), frame));
    }
    [[nodiscard]] Result<Op> process(const Op& op, const Arguments&... arguments,
                                     const FrameOptions& frame = {}) {
        return Result<Op>(
            PipelineBase::process(detail::CollectedInputs(&op, arguments...).inputs(), frame));
    }

    /// The next result in submit order, if one is ready within `timeout`.
    [[nodiscard]] Result<Op> poll(Duration timeout = {}) {
        return Result<Op>(PipelineBase::poll(timeout));
    }

    /// Writes the nth of the operands that stay (`Resident`, `Indexed` or `State`), after the
    /// frames accepted so far and before any later one. It replaces the array; given `first`, it
    /// overwrites or appends from there. Returns when it is done. On `timed_out` it had not begun.
    template <int Nth = 0>
    Reply upload(const View<const typename Staying::template Item<Nth>>& source,
                 std::optional<std::size_t> first = {}, Duration timeout = forever) {
        return transfer({true, Staying::place(Nth), source.array(), first, timeout});
    }

    /// Reads that operand's items from `first` on, in the same order. It also works after `stop`.
    template <int Nth = 0>
    Reply download(const View<typename Staying::template Item<Nth>>& target, std::size_t first = 0,
                   Duration timeout = forever) {
        return transfer({false, Staying::place(Nth), target.array(), first, timeout});
    }
};

template <class Op>
Pipeline(Op, const PipelineOptions& = {}) -> Pipeline<Op>;
template <class Op, class Function>
Pipeline(Op, const PipelineOptions&, Function) -> Pipeline<Op>;

}  // namespace sprat
