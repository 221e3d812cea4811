// A program of its own, since it replaces malloc.
#include <dlfcn.h>

#include <thread>
#include <tuple>

#include "tests/pipeline/rig.hpp"
#include "tests/support/backend.hpp"

namespace {

std::atomic<long> allocations{0};
std::array<std::atomic<void*>, 16> recent_callers;
std::atomic<long> live_objects{0};
std::atomic<long> allocations_to_failure{-1};

void note_allocation(void* caller) {
    recent_callers[allocations++ % recent_callers.size()] = caller;
}

/// NVIDIA's driver grows a pool of its own now and then, inside a launch.
bool was_by_driver(long allocation) {
    Dl_info caller{};
    return dladdr(recent_callers[allocation % recent_callers.size()], &caller) != 0 &&
           std::string_view(caller.dli_fname).find("libcuda.so") != std::string_view::npos;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-*): these are glibc's names.
extern "C" {
void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* memory, std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);

void* malloc(std::size_t bytes) noexcept {
    note_allocation(__builtin_return_address(0));
    return __libc_malloc(bytes);
}
void* calloc(std::size_t count, std::size_t bytes) noexcept {
    note_allocation(__builtin_return_address(0));
    return __libc_calloc(count, bytes);
}
void* realloc(void* memory, std::size_t bytes) noexcept {
    note_allocation(__builtin_return_address(0));
    return __libc_realloc(memory, bytes);
}
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
    note_allocation(__builtin_return_address(0));
    return __libc_memalign(alignment, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-*)

__attribute__((noinline)) void* operator new(std::size_t bytes) {
    if (allocations_to_failure-- == 0) throw std::bad_alloc();
    ++live_objects;
    return std::malloc(bytes);
}

__attribute__((noinline)) void operator delete(void* memory) noexcept {
    if (memory != nullptr) --live_objects;
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

namespace sprat::test {

TEST_CASE("nothing allocates on the submit and delivery paths", "[backend]") {
    const bool has_callback = GENERATE(true, false);
    const WhenFull policy = GENERATE(WhenFull::block, WhenFull::reject, WhenFull::drop_oldest);
    PipelineOptions options = options_for_backend(1000);
    options.depth = 3;
    options.when_full = policy;
    options.cpu_threads = policy == WhenFull::reject ? 2 : 1;
    options.deadline = 30us;
    options.on_miss = [](const FrameId&) {};
    std::function<void(const RuntimeResult&)> callback;
    if (has_callback) callback = [](const RuntimeResult&) {};
    RuntimePipeline pipeline(tagged_operation(), options, callback);
    const std::vector<Item> items = tagged_items(0, 1000);
    // Refusals are part of what must not allocate, so any reply will do.
    const auto run_frames = [&](std::size_t frames) {
        // This one misses its deadline however fast the machine is.
        auto overdue = pipeline.acquire(1);
        std::this_thread::sleep_for(1ms);
        std::ignore = overdue.submit();
        for (std::size_t frame = 0; frame < frames; ++frame) {
            const std::array inputs{view(items.data(), frame * 37 % 1001, Memory::host).array()};
            std::ignore = pipeline.submit(inputs);
            std::ignore = pipeline.acquire(frame % 1000).submit();
            if (!has_callback) {
                std::ignore = pipeline.flush();
                while (pipeline.poll()) {
                }
                std::ignore = pipeline.process(inputs);
            }
            pipeline.statistics();
        }
        std::ignore = pipeline.flush();
    };
    run_frames(10);

    const long before = allocations;
    run_frames(2000);
    const long after = allocations;
    REQUIRE(after - before <= 4);
    for (long allocation = before; allocation < after; ++allocation)
        CHECK(was_by_driver(allocation));
    CHECK(pipeline.statistics().misses > 0);
}

TEST_CASE("whichever allocation fails during construction, it throws and leaks nothing") {
    const PipelineOptions options = options_for_backend(10);
    const Operation& operation = tagged_operation();
    long failures = 0;
    for (bool was_built = false; !was_built; ++failures) {
        const long before = live_objects;
        allocations_to_failure = failures;
        try {
            const RuntimePipeline pipeline(operation, options);
            was_built = true;
        } catch (const std::bad_alloc&) {
            was_built = false;
        }
        allocations_to_failure = -1;
        const long after = live_objects;
        REQUIRE(after == before);
    }
    CHECK(failures > 10);
}

}  // namespace sprat::test
