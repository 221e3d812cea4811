// `sprat run`: a whole file through the pipeline, in frames that fit the caches.
#include <fmt/format.h>

#include <sprat/pipeline/runtime.hpp>

#include "demo/program/commands.hpp"
#include "demo/program/result_folder.hpp"
#include "support/job_files.hpp"

namespace sprat::demo {
namespace {

using namespace support;

constexpr std::size_t frame_items_per_thread = 8192;
constexpr std::size_t frame_bytes_per_thread = 8 << 20;

void print_status_counts(Span<const Status> status) {
    std::array<std::size_t, status_count> counts{};
    for (const Status code : status) ++counts[static_cast<std::size_t>(code)];
    for (std::size_t code = 0; code < counts.size(); ++code) {
        if (code > 0 && counts[code] == 0) continue;
        fmt::print("{}: {}\n", to_string(static_cast<Status>(code)), counts[code]);
    }
}

}  // namespace

int run_command(const RunSettings& settings) {
    LoadedJob loaded = load_job(settings.operation.library_name(), settings.inputs);
    Job& job = loaded.job;
    settings.operation.configure(job.operation());
    const ResultFolder folder(settings.folder, settings.inputs);
    folder.check(job.operation());

    // One queue to the GPU is enough, and CUDA then starts in less than half the time.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1",
           0);  // NOLINT(concurrency-mt-unsafe): no threads yet.
    const std::size_t frame_items =
        std::min(frame_items_per_thread, frame_bytes_per_thread / job.operand(0).type.bytes());
    PipelineOptions options;
    options.capacity =
        std::clamp<std::size_t>(job.count(), 1, frame_items * std::clamp(settings.threads, 1, 16));
    options.backend = settings.backend;
    options.cpu_threads = settings.threads;
    options.deadline = PipelineOptions::max_deadline;
    RuntimePipeline pipeline(job.operation(), options, [&](const RuntimeResult& result) {
        if (result.outcome != Outcome::failed)
            job.store_results(result, 0, result.tag, result.count);
    });
    std::vector<ArrayView> inputs;
    for (std::size_t first = 0; first < job.count(); first += options.capacity) {
        job.inputs(first, std::min(options.capacity, job.count() - first), inputs);
        if (!was_taken(pipeline.submit(inputs, {first}))) break;
    }
    if (!was_taken(pipeline.stop()) || !pipeline.fault().empty()) throw CudaError(pipeline.fault());

    folder.save(loaded);
    fmt::print("backend: {} ({})\n", to_string(pipeline.backend()), pipeline.backend_reason());
    print_status_counts(job.status());
    return 0;
}

}  // namespace sprat::demo
