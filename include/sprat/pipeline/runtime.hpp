// The pipeline for an operation chosen at run time. `Pipeline<Op>` adds types to it.
#pragma once

#include <exception>
#include <memory>
#include <sprat/error.hpp>
#include <sprat/operation.hpp>
#include <sprat/pipeline/reports.hpp>
#include <utility>

namespace sprat {
namespace detail::pipeline {

class Core;
struct Environment;

/// A copy between a host view and an operand that stays in the pipeline.
struct Transfer {
    bool is_upload;
    int operand;
    ArrayView view;
    /// Without it, an upload replaces the whole array.
    std::optional<std::size_t> first;
    Duration timeout;
};

/// The use of one slot, which returns to its pool when the lease ends. It keeps the slot's memory
/// valid, even after the pipeline is gone.
class Lease {
public:
    Lease() = default;
    Lease(std::shared_ptr<Core> core, int slot) : core_(std::move(core)), slot_(slot) {}
    Lease(Lease&& other) noexcept = default;
    Lease& operator=(Lease&& other) noexcept;
    ~Lease();

    Core* core() const { return core_.get(); }
    int slot() const { return slot_; }
    /// Ends the lease without returning the slot.
    void hand_over() { core_.reset(); }

    /// The first `count` items in the slot; none without a lease.
    ArrayView operand(int index, std::size_t count) const;
    Span<const Status> status(std::size_t count) const;

private:
    std::shared_ptr<Core> core_;
    int slot_ = 0;
};

}  // namespace detail::pipeline

/// What the copying `submit` copies.
struct FrameInputs {
    /// One for each operand of the role `input`.
    Span<const ArrayView> views;
    std::size_t count = 0;
    /// For the operands of the role `indexed`.
    Span<const std::int32_t> indices{};
    /// The operation object for this frame; null for the one from construction.
    const void* parameters = nullptr;

    FrameInputs() = default;
    template <class Views, class = decltype(Span<const ArrayView>(std::declval<const Views&>()))>
    FrameInputs(const Views& inputs) : views(inputs), count(views.empty() ? 0 : views[0].count()) {}
};

/// A slot to fill in place and submit. If it is destroyed first, the slot returns and no frame is
/// counted. False if `reply()` is not `ok`. A temporary gives no views, since its slot would soon
/// hold another frame.
class RuntimeFrame {
public:
    explicit operator bool() const { return lease_.core() != nullptr; }
    /// What `acquire` answered.
    Reply reply() const { return reply_; }
    std::size_t count() const { return *this ? count_ : 0; }
    ArrayView operand(int index) const& { return lease_.operand(index, count_); }
    void operand(int index) const&& = delete;

    /// For the `Indexed` operands: which of their items each item of this frame reads.
    Span<std::int32_t> indices() const&;
    void indices() const&& = delete;
    /// The operation object, as it was at construction. Changes are for this frame alone, and
    /// `submit` checks them.
    void* parameters() const&;
    void parameters() const&& = delete;
    /// Leaves an item out: its status will be `skipped`, and its state will stay as it is.
    void skip(std::size_t item) const;

    /// On `ok` the frame is the pipeline's, and this object is empty. Otherwise it keeps its items.
    Reply submit();

private:
    friend class detail::pipeline::Core;

    detail::pipeline::Lease lease_;
    Reply reply_ = Reply::empty_frame;
    std::size_t count_ = 0;
    std::uint64_t tag_ = 0;
    TimePoint captured_;
};

/// A delivered frame. False if `reply()` is not `ok`. Unless the outcome is `on_time` or `late`,
/// its count is 0 and its views are empty. They last as long as this object, so a temporary gives
/// none: name the result first.
class RuntimeResult : public FrameReport {
public:
    RuntimeResult() = default;
    /// Both leave `other` false and empty.
    RuntimeResult(RuntimeResult&& other) noexcept { *this = std::move(other); }
    RuntimeResult& operator=(RuntimeResult&& other) noexcept {
        FrameReport::operator=(std::exchange<FrameReport>(other, {}));
        reply_ = std::exchange(other.reply_, Reply::empty_frame);
        lease_ = std::move(other.lease_);
        return *this;
    }

    explicit operator bool() const { return reply_ == Reply::ok; }
    /// What `poll` or `process` answered.
    Reply reply() const { return reply_; }
    ArrayView operand(int index) const& { return lease_.operand(index, count); }
    void operand(int index) const&& = delete;
    Span<const Status> status() const& { return lease_.status(count); }
    void status() const&& = delete;

private:
    friend class detail::pipeline::Core;

    detail::pipeline::Lease lease_;
    Reply reply_ = Reply::nothing_ready;
};

/// The part of a pipeline that does not depend on its operation. Any thread may call any member.
/// In the child of a `fork`, calls answer `forked`, and `statistics` and `last_exception` throw
/// `Error`.
class PipelineBase {
public:
    PipelineBase(const PipelineBase&) = delete;
    PipelineBase& operator=(const PipelineBase&) = delete;

    /// Waits until the frames accepted before this call have left the callback, or can be polled.
    Reply flush(Duration timeout = forever);
    /// Refuses new frames, wakes every waiting producer, and waits as `flush` does.
    Reply stop(StopMode mode = StopMode::drain, Duration timeout = forever);

    Statistics statistics() const;
    /// `cpu` or `cuda`.
    Backend backend() const;
    /// The hardware in use, and why it was chosen.
    const std::string& backend_reason() const;
    /// What made the pipeline fail; empty while it works.
    std::string fault() const;
    /// The last exception that left the callback or a hook; null if none did.
    std::exception_ptr last_exception() const;
    /// The size of all slots together.
    std::size_t buffer_bytes() const;

protected:
    using Callback = std::function<void(RuntimeResult&)>;

    PipelineBase(const Operation& operation, const PipelineOptions& options, Callback callback,
                 const detail::pipeline::Environment* environment = nullptr);
    /// Drains. Called from the callback, it instead cancels, and the callback is not called again.
    ~PipelineBase();

    RuntimeFrame acquire(std::size_t count, const FrameOptions& frame, bool may_wait);
    Reply submit(const FrameInputs& inputs, const FrameOptions& frame);
    RuntimeResult process(const FrameInputs& inputs, const FrameOptions& frame);
    RuntimeResult poll(Duration timeout);
    Reply transfer(const detail::pipeline::Transfer& request);

private:
    std::shared_ptr<detail::pipeline::Core> core_;
};

/// Its members are those of `Pipeline<Op>`, on `ArrayView`s.
class RuntimePipeline : public PipelineBase {
public:
    RuntimePipeline(const Operation& operation, const PipelineOptions& options,
                    std::function<void(const RuntimeResult&)> callback = nullptr,
                    const detail::pipeline::Environment* environment = nullptr)
        : PipelineBase(operation, options, std::move(callback), environment) {}

    [[nodiscard]] RuntimeFrame acquire(std::size_t count, const FrameOptions& frame = {}) {
        return PipelineBase::acquire(count, frame, true);
    }
    [[nodiscard]] RuntimeFrame try_acquire(std::size_t count, const FrameOptions& frame = {}) {
        return PipelineBase::acquire(count, frame, false);
    }
    Reply submit(const FrameInputs& inputs, const FrameOptions& frame = {}) {
        return PipelineBase::submit(inputs, frame);
    }
    [[nodiscard]] RuntimeResult process(const FrameInputs& inputs, const FrameOptions& frame = {}) {
        return PipelineBase::process(inputs, frame);
    }
    [[nodiscard]] RuntimeResult poll(Duration timeout = {}) { return PipelineBase::poll(timeout); }
    Reply upload(int operand, const ArrayView& source, std::optional<std::size_t> first = {},
                 Duration timeout = forever) {
        return transfer({true, operand, source, first, timeout});
    }
    Reply download(int operand, const ArrayView& target, std::size_t first = 0,
                   Duration timeout = forever) {
        return transfer({false, operand, target, first, timeout});
    }
};

}  // namespace sprat
