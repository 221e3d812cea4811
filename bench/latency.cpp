// The `sprat-latency` program: the pipeline's own figures, which have no peer.
#include <fmt/format.h>

#include <ctime>
#include <sprat/sprat.hpp>
#include <thread>

#include "bench/row.hpp"
#include "support/check.hpp"

namespace {

using namespace sprat;
using namespace std::chrono_literals;
using bench::require;
using bench::time_us;
using Op = ops::InvertMultiply<float, 3>;
using Square = Matrix<float, 3>;

double frames_per_second(const PipelineOptions& options, support::Job& job) {
    constexpr int frames = 20'000;
    Pipeline pipeline(Op{}, options, [&](const Result<Op>& result) {
        if (!result.status().empty()) job.store_results(result, 0, 0, result.count);
    });
    const double total_us = time_us([&] {
        for (int i = 0; i < frames; ++i)
            require(pipeline.submit(View<Square>(job.operand(0)), View<Square>(job.operand(1))));
        require(pipeline.flush());
    });
    if (support::worst_error(job) > 2 || pipeline.statistics().on_time != frames)
        throw Error("a frame was wrong or late");
    return frames / total_us * 1e6;
}

void measure(Backend backend, bool spin) {
    support::Job job = support::generate_job("invert_multiply", ScalarType::float32, {3}, 4000);
    const View<Square> a(job.operand(0));
    PipelineOptions options;
    options.backend = backend;
    options.spin = spin;
    const double rate = frames_per_second(options, job);

    Pipeline pipeline(Op{}, options);
    const std::vector<Square> identities(job.count(), identity<float, 3>());
    Result<Op> last;
    const double first_us = time_us([&] { last = pipeline.process(a, view(identities)); });
    const double chain_us = time_us([&] {
        for (int i = 0; i < 100; ++i)
            last = pipeline.process(view(last.output()), view(identities));
    });
    require(last.reply());

    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(1s);
    const double idle_percent = 100.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
    fmt::print(
        "{:<4} {:<8} {:>6.0f} frames/s sustained; first frame {:.0f} µs; 100 dependent calls "
        "{:.1f} ms; idle {:.2f}% of a core\n",
        to_string(backend), spin ? "spinning" : "default", rate, first_us, chain_us / 1000,
        idle_percent);
}

}  // namespace

int main() {
    try {
        for (const Backend backend : {Backend::cpu, Backend::cuda}) {
            for (const bool spin : {false, true}) measure(backend, spin);
        }
    } catch (const CudaError& error) {
        std::fprintf(stderr, "The cuda lines are left out: %s\n", error.what());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "sprat-latency: %s\n", error.what());
        return 1;
    }
    return 0;
}
