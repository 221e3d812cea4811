// Threads, and `fork`. A program of its own, since it counts the threads of its process.
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sprat/sprat.hpp>
#include <thread>

#include "kernels/cpu/thread_pool.hpp"
#include "tests/pipeline/rig.hpp"
#include "tests/support/backend.hpp"

namespace sprat::test {
namespace {

using Invert = ops::Invert<double, 2>;

/// A hang or a crash in the child counts as a failure.
bool holds_in_child(const std::function<bool()>& check) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(check() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}

bool inverts_on(int threads) {
    const std::vector<Item> a(20'000, Item{2, 0, 0, 4});
    std::vector<Item> x(a.size());
    std::vector<Status> status(a.size());
    batch::invert(Cpu{threads}, view(a), view(x), status);
    return std::all_of(x.begin(), x.end(), [](const Item& item) { return item(1, 1) == 0.25; });
}

/// What `read` returns on a thread of the caller's pool.
template <class Read>
auto on_pool_thread(Read read) {
    const std::thread::id caller = std::this_thread::get_id();
    decltype(read()) value{};
    std::atomic<bool> was_read{false};
    detail::cpu::share_work(2, [&] {
        if (std::this_thread::get_id() == caller) {
            eventually([&] { return was_read.load(); });
        } else {
            value = read();
            was_read = true;
        }
    });
    return value;
}

bool has_one_core() {
    if (detail::cpu::start_pool(2) == 2) return false;
    WARN("this test needs two cores");
    return true;
}

}  // namespace

TEST_CASE("a batch call shares its work in the child of a fork, and the child can exit") {
    REQUIRE(inverts_on(2));
    const int threads = detail::cpu::start_pool(2);
    CHECK(holds_in_child([&] { return inverts_on(2) && detail::cpu::start_pool(2) == threads; }));
    CHECK(holds_in_child([]() -> bool { std::exit(0); }));
    CHECK(inverts_on(2));
}

TEST_CASE("a pool's threads sleep between calls") {
    if (has_one_core()) return;
    const auto time_used = [] { return processor_time(CLOCK_THREAD_CPUTIME_ID); };
    const Duration before = on_pool_thread(time_used);
    constexpr int calls = 30;
    for (int call = 0; call < calls; ++call) {
        on_pool_thread(time_used);
        std::this_thread::sleep_for(10ms);
    }
    CHECK(on_pool_thread(time_used) - before < calls * 1ms);
}

TEST_CASE("a call does not wait for a thread that has not begun") {
    if (has_one_core()) return;
    CHECK(holds_in_child([] {
        static std::atomic<bool> is_stalled{false};
        std::signal(SIGUSR1, [](int /*signal*/) {
            is_stalled = true;
            while (true) pause();
        });
        pthread_kill(on_pool_thread(pthread_self), SIGUSR1);
        return eventually([] { return is_stalled.load(); }) && inverts_on(2);
    }));
}

TEST_CASE("a pool follows its caller's priority and affinity") {
    if (has_one_core()) return;
    CHECK(holds_in_child([] {
        const auto niceness = [] { return getpriority(PRIO_PROCESS, 0); };
        if (on_pool_thread(niceness) != niceness()) return false;
        setpriority(PRIO_PROCESS, 0, 19);
        if (on_pool_thread(niceness) != 19) return false;
        cpu_set_t one_core;
        CPU_ZERO(&one_core);
        CPU_SET(sched_getcpu(), &one_core);
        sched_setaffinity(0, sizeof one_core, &one_core);
        return detail::cpu::start_pool(4) == 1 && inverts_on(4);
    }));
}

TEST_CASE("a pipeline has no more threads for a frame than cpu_affinity has cores") {
    PipelineOptions options = options_for_backend(5000);
    options.cpu_threads = 4;
    options.cpu_affinity = {sched_getcpu()};
    RuntimePipeline pipeline(tagged_operation(), options);
    CHECK_THAT(pipeline.backend_reason(), mentions("on 1 thread"));
    CHECK(is_own_result(process_tagged(pipeline, 5000, {})));
}

TEST_CASE("when no thread can be made, a batch call does without and a pipeline throws") {
    CHECK(holds_in_child([] {
        pthread_attr_t impossible;
        pthread_attr_init(&impossible);
        pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
        pthread_setattr_default_np(&impossible);
        if (!inverts_on(4) || detail::cpu::start_pool(4) != 1) return false;
        try {
            const Pipeline pipeline(Invert{}, options_for_backend(1));
        } catch (const Error& error) {
            return std::string_view(error.what()).find("threads") != std::string_view::npos;
        }
        return false;
    }));
}

TEST_CASE("after a fork a pipeline refuses every call in the child, and works in the parent",
          "[backend]") {
    PipelineOptions options = options_for_backend(10);
    options.depth = 3;
    options.cpu_threads = 2;
    auto pipeline = std::make_unique<RuntimePipeline>(tagged_operation(), options);
    RuntimeResult result = process_tagged(*pipeline, 10, {});
    RuntimeFrame frame = pipeline->acquire(1);
    // It often holds the pipeline's mutex at the moment of a fork.
    std::atomic<bool> is_over{false};
    std::thread reader([&] {
        while (!is_over) pipeline->statistics();
    });
    const auto refuses_all = [&] {
        const std::array replies{submit_tagged(*pipeline, 1, {}),
                                 process_tagged(*pipeline, 1, {}).reply(),
                                 pipeline->acquire(1).reply(),
                                 frame.submit(),
                                 pipeline->poll(forever).reply(),
                                 pipeline->upload(0, {}),
                                 pipeline->flush(),
                                 pipeline->stop()};
        bool has_thrown = false;
        try {
            pipeline->statistics();
        } catch (const Error&) {
            has_thrown = true;
        }
        const bool names_fault = !pipeline->fault().empty();
        pipeline.reset();
        frame = {};
        result = {};
        return has_thrown && names_fault &&
               std::all_of(replies.begin(), replies.end(),
                           [](Reply reply) { return reply == Reply::forked; });
    };
    for (int round = 0; round < 5; ++round) CHECK(holds_in_child(refuses_all));
    is_over = true;
    reader.join();
    CHECK(is_own_result(process_tagged(*pipeline, 10, {})));
}

TEST_CASE("a full pipeline answers would_deadlock only if no other thread could poll",
          "[backend]") {
    PipelineOptions options = options_for_backend(10);
    options.depth = 1;
    options.cpu_threads = 2;
    RuntimePipeline pipeline(tagged_operation(), options);
    const auto submit = [&] { return submit_tagged(pipeline, 10, {0, std::nullopt, 20s}); };
    REQUIRE(submit() == Reply::ok);
    std::future<Reply> late_consumer = std::async(std::launch::async, [&] {
        std::this_thread::sleep_for(700ms);
        return pipeline.poll(20s).reply();
    });
    CHECK(submit() == Reply::ok);
    CHECK(late_consumer.get() == Reply::ok);
    CHECK(submit() == Reply::would_deadlock);
}

}  // namespace sprat::test
