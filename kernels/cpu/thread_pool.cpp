#include "kernels/cpu/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <memory>
#include <tuple>
#include <vector>

#include "kernels/cpu/awaitable_int.hpp"
#include "kernels/cpu/fork_mark.hpp"
#include "kernels/cpu/work_stack.hpp"

namespace sprat::detail::cpu {
namespace {

/// The calling thread's cores and priority, which a thread that it starts inherits.
class Scheduling {
public:
    Scheduling() : policy_(sched_getscheduler(0)) {
        // It fails on a machine with more cores than the set holds.
        if (sched_getaffinity(0, sizeof cores_, &cores_) != 0) {
            for (int core = 0; core < CPU_SETSIZE; ++core) CPU_SET(core, &cores_);
        }
        sched_param realtime{};
        if (policy_ != SCHED_OTHER) sched_getparam(0, &realtime);
        priority_ =
            realtime.sched_priority > 0 ? realtime.sched_priority : getpriority(PRIO_PROCESS, 0);
    }

    int core_count() const { return CPU_COUNT(&cores_); }
    bool operator==(const Scheduling& other) const {
        return policy_ == other.policy_ && priority_ == other.priority_ &&
               CPU_EQUAL(&cores_, &other.cores_);
    }

private:
    cpu_set_t cores_{};
    int policy_;
    int priority_;
};

/// The owner offers a seat to each thread, and takes back those still free when the work runs out.
class ThreadPool {
public:
    explicit ThreadPool(const Scheduling& scheduling) : scheduling_(scheduling) {}
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool() {
        free_seats_.store(closed);
        free_seats_.wake();
        for (std::thread& thread : threads_) thread.join();
    }

    bool was_left_in_parent() const { return made_in_.is_in_child(); }
    bool has(const Scheduling& scheduling) const { return scheduling_ == scheduling; }

    /// Returns how many of the `wanted` threads there are.
    int grow_to(int wanted) {
        try {
            while (size() < wanted) {
                threads_.emplace_back([this] {
                    // One that has no stack to compute on leaves its seat to the others.
                    if (reserve_work_stack()) on_work_stack([this] { serve(); });
                });
                pthread_setname_np(threads_.back().native_handle(), pool_thread_name);
            }
        } catch (const std::exception&) {
            return size();
        }
        return wanted;
    }

    void run(int seats, SharedCall call) {
        call_ = call;
        unfinished_seats_.store(seats);
        free_seats_.store(seats);
        free_seats_.wake(seats);
        call.function(call.context);
        unfinished_seats_ -= free_seats_.exchange(0);
        unfinished_seats_.await([](int unfinished) { return unfinished == 0; });
    }

private:
    static constexpr int closed = -1;

    int size() const { return static_cast<int>(threads_.size()); }

    void serve() {
        while (true) {
            int seats = free_seats_.await([](int free) { return free != 0; });
            if (seats == closed) return;
            if (!free_seats_.compare_exchange_strong(seats, seats - 1)) continue;
            call_.function(call_.context);
            if (--unfinished_seats_ == 0) unfinished_seats_.wake();
        }
    }

    const ForkMark made_in_;
    const Scheduling scheduling_;
    std::vector<std::thread> threads_;
    SharedCall call_{};
    AwaitableInt free_seats_;
    AwaitableInt unfinished_seats_;
};

// False during a shared call, which may itself make a batch call, and once the pool is destroyed,
// as it is before the destructors of static objects run.
thread_local bool is_pool_available = true;

/// Keeps a pool that suits its thread.
class PoolOwner {
public:
    ~PoolOwner() {
        is_pool_available = false;
        forget_parents_pool();
    }

    ThreadPool& pool_with(const Scheduling& scheduling) {
        forget_parents_pool();
        if (!pool_ || !pool_->has(scheduling)) pool_ = std::make_unique<ThreadPool>(scheduling);
        return *pool_;
    }
    ThreadPool& pool() { return *pool_; }

private:
    /// After `fork` its threads cannot be joined, so it cannot be destroyed.
    void forget_parents_pool() {
        if (pool_ && pool_->was_left_in_parent()) std::ignore = pool_.release();
    }

    std::unique_ptr<ThreadPool> pool_;
};

thread_local PoolOwner pool_owner;

}  // namespace

int start_pool(int wanted) {
    if (wanted <= 1 || !is_pool_available) return 1;
    const Scheduling scheduling;
    // Threads that outnumber their cores would only wait for each other.
    return 1 +
           pool_owner.pool_with(scheduling).grow_to(std::min(wanted, scheduling.core_count()) - 1);
}

void run_on_pool(int threads, SharedCall call) {
    const int seats = start_pool(threads) - 1;
    if (seats == 0) return call.function(call.context);
    is_pool_available = false;
    pool_owner.pool().run(seats, call);
    is_pool_available = true;
}

}  // namespace sprat::detail::cpu
