// Waiting that spins first and then sleeps.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <sprat/pipeline/options.hpp>

#include "kernels/cpu/spin.hpp"

namespace sprat::detail::pipeline {

using Lock = std::unique_lock<std::mutex>;

/// The mutex is only ever held briefly, so try for a while before sleeping on it.
inline void relock(Lock& lock) {
    constexpr int attempts = 200;
    for (int i = 0; i < attempts; ++i) {
        if (lock.try_lock()) return;
        cpu::relax();
    }
    lock.lock();
}

/// `from + wait`, saturating.
inline TimePoint after(TimePoint from, Duration wait) {
    return wait >= TimePoint::max() - from ? TimePoint::max() : from + std::max(wait, Duration{});
}

/// A condition variable that a spinning thread can also watch.
class Signal {
public:
    /// Call with the mutex held.
    void notify() {
        epoch_.fetch_add(1, std::memory_order_relaxed);
        sleepers_.notify_all();
    }

    /// Changes with every `notify`.
    unsigned epoch() const { return epoch_.load(std::memory_order_relaxed); }

    /// Returns after a `notify`, at `until`, or for no reason.
    void wait(Lock& lock, TimePoint until, Duration spin) {
        const unsigned seen = epoch();
        if (spin > Duration{}) {
            lock.unlock();
            cpu::spin_until(std::min(until, after(Clock::now(), spin)),
                            [&] { return epoch() != seen; });
            relock(lock);
            if (epoch() != seen) return;
        }
        if (until == TimePoint::max()) {
            sleepers_.wait(lock);
        } else if (until > Clock::now()) {
            sleepers_.wait_until(lock, until);
        }
    }

private:
    std::atomic<unsigned> epoch_{0};
    std::condition_variable sleepers_;
};

}  // namespace sprat::detail::pipeline
