// Waiting without sleeping. Waking a sleeper costs more than a whole frame.
#pragma once

#include <chrono>
#include <thread>

namespace sprat::detail::cpu {

/// How long a thread spins before it sleeps: enough to bridge the gap between dependent calls.
inline constexpr std::chrono::microseconds spin_before_sleep{60};

inline void relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

/// Spins until `is_done()` or `until`, and returns which. A long spin yields now and then, for the
/// thread it waits for may need this core. One of `spin_before_sleep` does not: on a busy core a
/// yield costs milliseconds.
template <class Predicate>
bool spin_until(std::chrono::steady_clock::time_point until, Predicate is_done) {
    using std::chrono::steady_clock;
    constexpr auto yield_every = spin_before_sleep;
    auto next_yield = steady_clock::now() + yield_every;
    while (!is_done()) {
        const auto now = steady_clock::now();
        if (now >= until) return false;
        if (now >= next_yield) {
            std::this_thread::yield();
            next_yield = steady_clock::now() + yield_every;
        }
        relax();
    }
    return true;
}

}  // namespace sprat::detail::cpu
