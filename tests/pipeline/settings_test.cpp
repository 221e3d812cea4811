#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "pipeline/throttling.hpp"
#include "tests/pipeline/rig.hpp"
#include "tests/support/backend.hpp"

namespace sprat::test {
namespace {

template <class Change>
void refuses(const std::string& cause, Change change) {
    PipelineOptions options = options_for_backend(10);
    change(options);
    CHECK_THROWS_WITH(RuntimePipeline(tagged_operation(), options, [](const RuntimeResult&) {}),
                      mentions(cause));
}

/// What `read` returns on the pipeline's thread.
template <class Read>
auto on_pipeline_thread(const PipelineOptions& options, Read read) {
    decltype(read()) value{};
    RuntimePipeline pipeline(tagged_operation(), options,
                             [&](const RuntimeResult&) { value = read(); });
    REQUIRE(submit_tagged(pipeline, 1, {}) == Reply::ok);
    REQUIRE(pipeline.flush() == Reply::ok);
    return value;
}

}  // namespace

TEST_CASE("a bad or refused setting throws and names itself", "[backend]") {
    refuses("capacity must be 1 to 16777216, not 0", [](auto& o) { o.capacity = 0; });
    refuses("capacity", [](auto& o) { o.capacity = -1; });
    refuses("deadline", [](auto& o) { o.deadline = 0ms; });
    refuses("deadline", [](auto& o) { o.deadline = -1ms; });
    refuses("deadline", [](auto& o) { o.deadline = forever; });
    refuses("depth", [](auto& o) { o.depth = 0; });
    refuses("depth", [](auto& o) { o.depth = 1 << 30; });
    refuses("drop_oldest needs a depth of at least 3",
            [](auto& o) { o.when_full = WhenFull::drop_oldest; });
    refuses("threads", [](auto& o) { o.cpu_threads = -1; });
    refuses("on_ready", [](auto& o) { o.on_ready = [] {}; });
    refuses("realtime_priority", [](auto& o) { o.realtime_priority = 99; });
    refuses("cpu_affinity", [](auto& o) { o.cpu_affinity = {-1}; });
    refuses("core 1023", [](auto& o) { o.cpu_affinity = {sched_getcpu(), 1023}; });
    refuses("CUDA", [](auto& o) {
        o.backend = Backend::cuda;
        o.gpu = 1000;
    });
}

TEST_CASE("slots larger than the machine's memory are refused") {
    PipelineOptions options = options_for_backend(PipelineOptions::max_capacity);
    options.depth = PipelineOptions::max_depth;
    const Operation wide = find_operation(
        "invert_multiply", {{ScalarType::float64, 4, 4}, {ScalarType::float64, 4, 64}});
    CHECK_THROWS_WITH(RuntimePipeline(wide, options), mentions("cannot allocate"));
}

TEST_CASE("automatic says which back end it chose and why", "[backend]") {
    const RuntimePipeline pipeline(tagged_operation(), {});
    CHECK(pipeline.backend() == (has_gpu() ? Backend::cuda : Backend::cpu));
    CHECK_THAT(pipeline.backend_reason(),
               mentions(has_gpu() ? "warm-up launch succeeded" : "CUDA"));
    if (!has_gpu()) refuses("CUDA", [](auto& o) { o.backend = Backend::cuda; });
}

TEST_CASE("affinity applies to the pipeline's thread and not to the caller's") {
    const auto allowed_cores = [] {
        cpu_set_t set;
        sched_getaffinity(0, sizeof set, &set);
        return CPU_COUNT(&set);
    };
    const int before = allowed_cores();
    PipelineOptions options = options_for_backend(10);
    options.cpu_affinity = {sched_getcpu()};
    CHECK(on_pipeline_thread(options, allowed_cores) == 1);
    CHECK(allowed_cores() == before);
}

TEST_CASE("real-time priority is either in force or reported as refused") {
    PipelineOptions options = options_for_backend(10);
    options.realtime_priority = 10;
    try {
        const int policy = on_pipeline_thread(options, [] { return sched_getscheduler(0); });
        CHECK(policy == SCHED_FIFO);
    } catch (const Error& error) {
        CHECK_THAT(error.what(), mentions("realtime_priority was refused"));
    }
}

TEST_CASE("spin at a real-time priority is refused where Linux would throttle it") {
    namespace fs = std::filesystem;
    const fs::path folder =
        fs::temp_directory_path() / ("sprat-kernel-" + std::to_string(getpid()));
    fs::create_directory(folder);
    const auto with_runtime = [&](long runtime) {
        std::ofstream(folder / "sched_rt_period_us") << 1'000'000 << '\n';
        std::ofstream(folder / "sched_rt_runtime_us") << runtime << '\n';
        detail::pipeline::require_no_throttling(folder);
    };
    CHECK_THROWS_WITH(with_runtime(950'000), mentions("50000 us in every 1000000"));
    CHECK_NOTHROW(with_runtime(-1));
    CHECK_NOTHROW(with_runtime(1'000'000));
    fs::remove_all(folder);
    CHECK_THROWS_WITH(detail::pipeline::require_no_throttling(folder),
                      mentions("sched_rt_runtime_us"));

    rlimit usual{};
    getrlimit(RLIMIT_RTTIME, &usual);
    const rlimit limited{200'000, usual.rlim_max};
    setrlimit(RLIMIT_RTTIME, &limited);
    refuses("RLIMIT_RTTIME", [](auto& o) {
        o.spin = true;
        o.realtime_priority = 10;
    });
    setrlimit(RLIMIT_RTTIME, &usual);
}

}  // namespace sprat::test
