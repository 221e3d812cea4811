// The state that a pipeline's handle, threads and leases share.
//
// A frame takes a slot (admission.cpp), is launched and finished by the worker (worker.cpp) and is
// handed to the user (delivery.cpp), while the watchdog reports misses (watchdog.cpp). One mutex
// guards it all, and is never held during a copy, a back-end call or the user's code.
#pragma once

#include <future>
#include <sprat/pipeline/runtime.hpp>
#include <utility>

#include "kernels/cpu/fork_mark.hpp"
#include "pipeline/histogram.hpp"
#include "pipeline/runner.hpp"
#include "pipeline/signal.hpp"
#include "pipeline/slot_queue.hpp"

namespace sprat::detail::pipeline {

class Core : public std::enable_shared_from_this<Core> {
public:
    using Callback = std::function<void(RuntimeResult&)>;

    Core(Operation operation, const PipelineOptions& options, Callback callback,
         const Environment* environment);

    // core.cpp
    void start_threads();
    void shut_down();
    Reply flush(Duration timeout);
    Reply stop(StopMode mode, Duration timeout);
    Statistics statistics();
    std::string fault();
    std::exception_ptr last_exception();
    Backend backend() const { return backend_; }
    const std::string& backend_reason() const { return backend_reason_; }
    const SlotPool& pool() const { return pool_; }
    const Operation& operation() const { return operation_; }

    // admission.cpp
    RuntimeFrame acquire(std::size_t count, const FrameOptions& options, bool may_wait);
    Reply submit(RuntimeFrame& frame);
    /// With `claimed`, the frame is kept from `poll` and its sequence number is written there.
    Reply submit(const FrameInputs& inputs, const FrameOptions& options,
                 std::uint64_t* claimed = nullptr);
    void release(int slot);

    // delivery.cpp
    RuntimeResult poll(Duration timeout);
    RuntimeResult process(const FrameInputs& inputs, const FrameOptions& options);

    // transfers.cpp
    Reply transfer(const Transfer& request);

private:
    static constexpr int no_slot = -1;

    /// An accepted frame, until its delivery.
    struct Record {
        FrameReport report;
        int slot = no_slot;  ///< Kept only by a frame that will have results.
        TimePoint captured;
        TimePoint accepted;
        TimePoint started;
        TimePoint finished;
        bool is_finished = false;
        bool has_missed = false;
        bool is_claimed = false;   ///< A call to `process` waits for it.
        bool is_orphaned = false;  ///< That call has given up.
    };

    /// A producer in line for a slot. It lives on that producer's stack.
    struct Waiter {
        Signal signal;
        int slot = no_slot;
        Waiter* next = nullptr;
    };

    /// A transfer in line for the worker. It lives on its caller's stack.
    struct PendingTransfer {
        Transfer request;
        std::uint64_t before_sequence;
        bool is_started = false;
        std::optional<Reply> reply = std::nullopt;
        PendingTransfer* next = nullptr;
    };

    /// The pointer to `target` in a linked list; for null, the pointer at its end.
    template <class Node>
    static Node*& link_to(Node*& first, const void* target) {
        Node** link = &first;
        while (*link != target) link = &(*link)->next;
        return *link;
    }

    /// In the child of a `fork` the threads are gone and the mutex may be locked for good, so every
    /// entry asks this first.
    bool is_forked() const { return made_in_.is_in_child(); }
    /// Throws `Error` in such a child.
    Lock lock();
    TimePoint now() const { return environment_.now ? environment_.now() : Clock::now(); }
    Record& record(std::uint64_t sequence) { return records_[sequence % records_.size()]; }
    Record& record_in(int slot) { return record(sequence_in_[slot]); }
    TimePoint deadline_of(const Record& frame) const;
    bool is_on_worker() const { return std::this_thread::get_id() == worker_id_; }
    Duration spin_time() const;
    const std::vector<std::byte>& parameters() const {
        return implementation_of(operation_).parameters;
    }
    Reply await_frames(Lock& lock, std::uint64_t end, Duration timeout);

    bool is_at_rest();
    /// Whether no thread but the caller can change anything. It lets go of the lock meanwhile.
    bool is_caller_alone(Lock& lock);

    /// Waits for `is_done()`, or answers `timed_out`.
    template <class Done>
    Reply await(Lock& lock, Signal& signal, TimePoint until, Done is_done);
    /// The same for something that the user must do, such as a poll. Any thread might yet do it, so
    /// this answers `would_deadlock` only if the caller is alone.
    template <class Done>
    Reply await_user(Lock& lock, Signal& signal, TimePoint until, Done is_done);

    /// Runs the user's code without the lock, and keeps what it throws.
    template <class Function>
    void call_user(Lock& lock, const Function& function);

    // admission.cpp
    Reply refusal() const;
    Reply counted(Reply reply);
    /// Counts a refusal, without the lock held.
    Reply refuse(Reply reply);
    bool has_outcome_room() const;
    int lend();
    void serve_waiters();
    void wake_waiters();
    void free_slot(int slot);
    Reply take_slot(Lock& lock, Duration timeout, int& slot);
    Reply wait_for_slot(Lock& lock, Duration timeout, int& slot);
    bool may_overlap_copy(const FrameInputs& inputs) const;
    Reply accept(RuntimeFrame& frame, std::uint64_t* claimed);

    // worker.cpp
    std::unique_ptr<Runner> choose_runner();
    void run_worker(std::promise<void> warmed);
    void work(Runner& runner);
    void start_next(Lock& lock, Runner& runner);
    void await_running(Lock& lock, Runner& runner);
    void finish(Record& frame, Outcome outcome);
    void set_fault(const char* message);

    // transfers.cpp
    void run_transfer(Lock& lock, Runner& runner);

    // delivery.cpp
    bool hand_on_finished(Lock& lock);
    RuntimeResult deliver_next(Lock& lock);
    void count_outcome(const Record& frame);
    void retire_orphans();

    // watchdog.cpp
    void watch();
    void report_miss(Lock& lock, const FrameId& frame);

    const cpu::ForkMark made_in_;
    const Operation operation_;
    const PipelineOptions options_;
    const Callback callback_;
    const Environment environment_;
    const SlotPool pool_;
    Backend backend_ = Backend::cpu;
    std::shared_ptr<const Intake> intake_;
    std::string backend_reason_;
    std::optional<int> callers_gpu_;
    std::thread worker_;
    std::thread watchdog_;
    std::thread::id worker_id_;

    std::mutex mutex_;
    Signal for_worker_;
    Signal for_watchdog_;
    Signal progress_;

    std::vector<int> free_slots_;
    std::vector<std::uint64_t> sequence_in_;  // For each slot, while it is in the pipeline.
    SlotQueue queued_;
    std::vector<int> running_;  // Oldest first.
    Waiter* first_waiter_ = nullptr;
    PendingTransfer* first_transfer_ = nullptr;

    // Sequence numbers, each the first that has not reached the stage. Records hold the
    // undelivered.
    std::vector<Record> records_;
    std::uint64_t accepted_ = 0;
    std::uint64_t dequeued_ = 0;
    std::uint64_t ready_ = 0;
    std::uint64_t delivered_ = 0;
    std::uint64_t flushed_ = 0;  // Out of the callback, or announced to pollers.

    // Each thread's `thread_number()`, while it waits for work; otherwise 0.
    pid_t idle_worker_ = 0;
    pid_t idle_watchdog_ = 0;
    TimePoint watchdog_due_ = TimePoint::max();
    bool is_stopping_ = false;
    bool is_cancelling_ = false;
    bool is_destroyed_ = false;
    std::string fault_;
    std::exception_ptr last_exception_;

    Statistics counts_;
    Histogram latency_;
    Histogram time_queued_;
    Histogram time_computing_;
};

template <class Done>
Reply Core::await(Lock& lock, Signal& signal, TimePoint until, Done is_done) {
    while (!is_done()) {
        if (Clock::now() >= until) return Reply::timed_out;
        signal.wait(lock, until, spin_time());
    }
    return Reply::ok;
}

template <class Done>
Reply Core::await_user(Lock& lock, Signal& signal, TimePoint until, Done is_done) {
    constexpr Duration look_every = std::chrono::milliseconds(100);
    // One look can miss a thread that starts just as another ends.
    constexpr int looks_to_deadlock = 2;
    for (int lone_looks = 0;; lone_looks = is_caller_alone(lock) ? lone_looks + 1 : 0) {
        if (lone_looks == looks_to_deadlock && !is_done()) return Reply::would_deadlock;
        const TimePoint next_look = std::min(until, Clock::now() + look_every);
        const Reply reply = await(lock, signal, next_look, is_done);
        if (reply == Reply::ok || next_look == until) return reply;
    }
}

template <class Function>
void Core::call_user(Lock& lock, const Function& function) {
    if (is_destroyed_) return;
    lock.unlock();
    try {
        function();
    } catch (...) {
        std::exception_ptr exception = std::current_exception();
        const std::lock_guard briefly(mutex_);
        ++counts_.exceptions;
        std::swap(last_exception_, exception);
    }
    relock(lock);
}

}  // namespace sprat::detail::pipeline
