// Fork-join on the CPU. Each calling thread has a pool of its own, which has that thread's affinity
// and priority and ends with it.
#pragma once

namespace sprat::detail::cpu {

inline constexpr const char* pool_thread_name = "sprat-compute";

/// Starts this thread's pool, and returns how many threads can share a call, the caller included.
/// That is fewer than `wanted` if the caller may use fewer cores, or if no more threads can be
/// made.
int start_pool(int wanted);

/// A call that several threads may make at once.
struct SharedCall {
    void (*function)(const void* context) noexcept;
    const void* context;
};

void run_on_pool(int threads, SharedCall call);

/// Calls `work()` on this thread, and on each of up to `threads - 1` others that is ready before
/// that call returns. So `work` must keep taking pieces until none is left. Returns when every call
/// that began has ended. It allocates only to start threads.
template <class Work>
void share_work(int threads, const Work& work) {
    if (threads <= 1) return work();
    run_on_pool(
        threads,
        {[](const void* context) noexcept { (*static_cast<const Work*>(context))(); }, &work});
}

}  // namespace sprat::detail::cpu
