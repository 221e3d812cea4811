#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>

#include "kernels/cpu/spin.hpp"

namespace sprat::detail::cpu {

/// An atomic number that threads can wait on. Unlike a condition variable it has no lock, so a
/// waiter that is pre-empted never holds up the thread that wakes it.
class AwaitableInt : public std::atomic<int> {
public:
    AwaitableInt() : std::atomic<int>(0) {}

    /// Spins briefly and then sleeps, until the number meets `condition`. Returns that number.
    template <class Condition>
    int await(Condition condition) {
        int seen = 0;
        const auto is_met = [&] { return condition(seen = load()); };
        if (is_met() || spin_until(std::chrono::steady_clock::now() + spin_before_sleep, is_met))
            return seen;
        ++sleepers_;
        while (!is_met()) futex(FUTEX_WAIT_PRIVATE, seen);
        --sleepers_;
        return seen;
    }

    /// Call after a change that waiters should see.
    void wake(int most_threads = INT_MAX) {
        if (sleepers_ > 0) futex(FUTEX_WAKE_PRIVATE, most_threads);
    }

private:
    void futex(int request, int argument) {
        syscall(SYS_futex, static_cast<std::atomic<int>*>(this), request, argument, nullptr);
    }

    std::atomic<int> sleepers_{0};
};

}  // namespace sprat::detail::cpu
