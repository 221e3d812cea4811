#include <pthread.h>

#include <algorithm>
#include <sprat/sprat.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"

namespace sprat::test {
namespace {

/// How deep `work` goes into the stack of a new thread, from where it is called.
std::size_t stack_used_by(const std::function<void()>& work) {
    constexpr unsigned char untouched = 0xa5;
    struct Thread {
        const std::function<void()>& work;
        const unsigned char* start;
    } thread{work, nullptr};
    std::vector<unsigned char> stack(2 << 20, untouched);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack.data(), stack.size());
    pthread_t handle{};
    const auto run = [](void* argument) -> void* {
        auto& own = *static_cast<Thread*>(argument);
        own.start = static_cast<const unsigned char*>(__builtin_frame_address(0));
        own.work();
        return nullptr;
    };
    REQUIRE(pthread_create(&handle, &attributes, run, &thread) == 0);
    pthread_join(handle, nullptr);
    pthread_attr_destroy(&attributes);
    return thread.start - &*std::find_if(stack.begin(), stack.end(),
                                         [](unsigned char byte) { return byte != untouched; });
}

/// Makes a batch call of its own, and throws if that works.
struct Nesting {
    using Signature = sprat::Signature<In<Vector<float, 1>>>;

    template <class T>
    void operator()(const Vector<T, 1>& /*unused*/) const {
        float x[1]{4};
        Status status[1];
        batch::invert(Cpu{}, view(x), view(x), status);
        if (x[0] == 0.25F) throw std::logic_error("inverted");
    }
};

}  // namespace

TEST_CASE("a call of any size takes under 16 KB of its caller's stack") {
    for (const std::string_view operation : operation_names()) {
        for (const int size : {3, max_lane_size, 16, max_size}) {
            CAPTURE(operation, size);
            const bool is_complex = support::exists(operation, ScalarType::complex128, size);
            std::optional<support::Job> job = make_job(
                operation, is_complex ? ScalarType::complex128 : ScalarType::float64, {size}, 1);
            if (!job) continue;
            const std::vector<ArrayView> operands = job->operands();
            ItemCounts counts{1, 1};
            CHECK(stack_used_by([&] {
                      counts = batch::run(Cpu{}, job->operation(), operands, job->status());
                  }) < 16 << 10);
            CHECK(counts.failed == 0);
        }
    }
}

TEST_CASE("an operation may make a batch call, and what it throws reaches the caller") {
    const float input[1]{};
    Status status[1];
    CHECK_THROWS_WITH(batch::apply(Cpu{}, Nesting{}, view(input), status), "inverted");
}

}  // namespace sprat::test
