// Scenarios that need a process of their own. SPRAT_TEST_SCENARIO chooses one, which exits with 0
// if it is right.
#include <sched.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>
#include <sprat/sprat.hpp>
#include <thread>

#include "tests/support/backend.hpp"

#if defined(SPRAT_WITH_CUDA)
#include "tests/support/test_kernels.hpp"
#endif

namespace {

using namespace sprat;
using namespace std::chrono_literals;
using Op = ops::Invert<float, 2>;

constexpr std::size_t count = 4000;
const std::array<Matrix<float, 2>, count> items = [] {
    std::array<Matrix<float, 2>, count> result{};
    result.fill({2, 0, 0, 4});
    return result;
}();
std::atomic<int> right_results{0};

void expect(bool condition, const char* what) {
    if (condition) return;
    std::fprintf(stderr, "expected that %s\n", what);
    _exit(1);
}

void count_if_right(const Result<Op>& result) {
    if (!result.output().empty() && result.output()[count - 1][3] == 0.25F) ++right_results;
}

void submit_frames(Pipeline<Op>& pipeline, int frames) {
    for (int i = 0; i < frames; ++i)
        expect(pipeline.submit(view(items)) == Reply::ok, "a frame is accepted");
}

bool is_scenario(std::string_view name) {
    const char* const chosen = std::getenv("SPRAT_TEST_SCENARIO");
    return chosen != nullptr && chosen == name && !test::lacks_requested_gpu();
}

// Made before main and destroyed after it; `check_at_exit` goes last.
struct CheckAtExit {
    int expected = 0;
    ~CheckAtExit() { expect(right_results >= expected, "a static pipeline drains"); }
} check_at_exit;
const std::unique_ptr<Pipeline<Op>> global_pipeline =
    is_scenario("static")
        ? std::make_unique<Pipeline<Op>>(Op{}, test::options_for_backend(count), count_if_right)
        : nullptr;

void static_pipeline() {
    submit_frames(*global_pipeline, 50);
    check_at_exit.expected = 50;
}

void exit_in_flight() {
    auto* const pipeline = new Pipeline<Op>(Op{}, test::options_for_backend(count), count_if_right);
    std::thread([pipeline] {
        while (pipeline->submit(view(items)) == Reply::ok) {
        }
    }).detach();
    while (right_results < 100) std::this_thread::yield();
    std::exit(0);
}

void exit_from_callback() {
    static Pipeline pipeline(Op{}, test::options_for_backend(count),
                             [](const auto&) { std::exit(0); });
    submit_frames(pipeline, 1);
    std::this_thread::sleep_for(30s);
    expect(false, "the callback ends the process");
}

/// Spinning threads on one core, beside busy ones, under a storm of signals.
void hostile_scheduler() {
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);
    std::atomic<bool> is_over{false};
    std::thread busy([&] {
        while (!is_over) {
        }
    });
    for (const bool spin : {false, true}) {
        PipelineOptions options = test::options_for_backend(count);
        options.spin = spin;
        options.deadline = 2ms;
        Pipeline pipeline(Op{}, options, count_if_right);
        struct sigaction interrupt{};
        interrupt.sa_handler = [](int /*signal*/) {};
        sigaction(SIGALRM, &interrupt, nullptr);
        const itimerval storm{{0, 500}, {0, 500}};
        const itimerval calm{};
        setitimer(ITIMER_REAL, &storm, nullptr);
        submit_frames(pipeline, 200);
        expect(pipeline.flush() == Reply::ok, "signals do not end a flush");
        setitimer(ITIMER_REAL, &calm, nullptr);
        expect(pipeline.statistics().misses == pipeline.statistics().late,
               "exactly the late frames miss");
    }
    is_over = true;
    busy.join();
    expect(right_results == 400, "every frame is delivered");
}

/// Returns in a child, which this process resumes 1.2 s after it has stopped itself.
void continue_in_supervised_child() {
    const pid_t child = fork();
    if (child == 0) return;
    int status = 0;
    waitpid(child, &status, WUNTRACED);
    if (WIFSTOPPED(status)) {
        std::this_thread::sleep_for(1200ms);
        kill(child, SIGCONT);
        waitpid(child, &status, 0);
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

void paused() {
    PipelineOptions options = test::options_for_backend(count);
    options.deadline = 1s;
    Pipeline pipeline(Op{}, options);
    submit_frames(pipeline, 2);
    raise(SIGSTOP);
    for (int i = 0; i < 2; ++i) {
        const Result<Op> result = pipeline.poll(forever);
        expect(result.outcome == Outcome::late && result.latency > 1200ms,
               "the pause makes frames late");
        count_if_right(result);
    }
    count_if_right(pipeline.process(view(items)));
    expect(right_results == 3 && pipeline.statistics().misses == 2, "service resumes");
}

#if defined(SPRAT_WITH_CUDA)
void sticky_error() {
    std::atomic<int> failed{0};
    Pipeline pipeline(Op{}, test::options_for_backend(count), [&](const Result<Op>& result) {
        count_if_right(result);
        if (result.outcome == Outcome::failed) ++failed;
    });
    std::array<std::thread, 4> producers;
    for (std::thread& producer : producers) {
        producer = std::thread([&] {
            Reply reply = Reply::ok;
            while (reply == Reply::ok) reply = pipeline.submit(view(items));
            expect(reply == Reply::backend_failed, "waiters wake and are refused");
        });
    }
    while (right_results < 100) std::this_thread::yield();
    test::launch_illegal_access();
    for (std::thread& producer : producers) producer.join();
    expect(pipeline.flush() == Reply::ok, "a flush ends after a fault");
    const Statistics counts = pipeline.statistics();
    expect(failed > 0 && static_cast<int>(counts.accepted) == right_results + failed,
           "each frame is right or fails once");
    expect(counts.free_slots == 2 && !pipeline.fault().empty(),
           "the slots return and the fault is named");
}
#endif

}  // namespace

int main() {
    const std::map<std::string_view, void (*)()> scenarios{
        {"static", static_pipeline},
        {"exit_in_flight", exit_in_flight},
        {"exit_from_callback", exit_from_callback},
        {"hostile_scheduler", hostile_scheduler},
        {"paused", paused},
#if defined(SPRAT_WITH_CUDA)
        {"sticky_error", sticky_error},
#endif
    };
    const char* const name = std::getenv("SPRAT_TEST_SCENARIO");
    expect(name != nullptr, "SPRAT_TEST_SCENARIO is set");
    if (name == std::string_view("paused")) continue_in_supervised_child();
    if (test::lacks_requested_gpu()) return test::skipped;
    scenarios.at(name)();
    return 0;
}
