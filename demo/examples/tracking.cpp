// Tracks 4000 targets at 100 frames a second, or replays a file as fast as it can. The filters stay
// on the back end; each frame brings the reports and takes back the estimates.
//
//   sprat-tracking [--backend B] [--out FIXES.npy] [DETECTIONS.npy]
#include <cstdio>
#include <thread>
#include <utility>

#include "demo/examples/example.hpp"
#include "demo/examples/track_step.hpp"
#include "demo/examples/tracking_data.hpp"

namespace {

constexpr float first_speed_variance = 400;

/// Where each frame starts: at a new time, or where a track reports again.
std::vector<std::size_t> frame_starts(const std::vector<Detection>& detections,
                                      std::size_t tracks) {
    std::vector<std::size_t> starts;
    std::vector<std::size_t> last_frame(tracks);
    for (std::size_t i = 0; i < detections.size(); ++i) {
        if (i == 0 || detections[i].seconds != detections[i - 1].seconds ||
            last_frame[detections[i].track] == starts.size()) {
            starts.push_back(i);
        }
        last_frame[detections[i].track] = starts.size();
    }
    starts.push_back(detections.size());
    return starts;
}

int track(const ExampleSettings& settings) {
    const bool is_live = settings.inputs.empty();
    const std::vector<Detection> detections =
        is_live ? generate_detections(4000, 200, 100) : read_detections(settings.inputs[0]);

    // Each filter starts at its track's first detection.
    std::vector<TrackStep::Estimate> estimates;
    std::vector<double> last_seen;
    for (auto seen = detections.rbegin(); seen != detections.rend(); ++seen) {
        estimates.resize(std::max(estimates.size(), seen->track + 1));
        last_seen.resize(estimates.size());
        estimates[seen->track] = {static_cast<float>(seen->x), static_cast<float>(seen->y), 0, 0};
        last_seen[seen->track] = seen->seconds;
    }
    const std::size_t tracks = estimates.size();
    const std::vector<std::size_t> starts = frame_starts(detections, tracks);
    const TrackStep step;
    auto covariance = sprat::identity<float, 4>() * first_speed_variance;
    covariance(0, 0) = covariance(1, 1) = step.position_variance;

    std::vector<Fix> fixes(detections.size());
    sprat::PipelineOptions options;
    options.capacity = tracks;
    options.backend = settings.backend;
    sprat::Pipeline pipeline(step, options, [&](const sprat::Result<TrackStep>& result) {
        const auto x = result.output<0>();
        const auto p = result.output<1>();
        for (std::size_t i = starts[result.tag]; !x.empty() && i < starts[result.tag + 1]; ++i) {
            std::copy_n(x[detections[i].track].elements, 4, fixes[i].estimate.begin());
            std::copy_n(p[detections[i].track].elements, 16, fixes[i].covariance.begin());
        }
    });
    require(pipeline.upload<0>(sprat::view(estimates)));
    require(pipeline.upload<1>(sprat::one_for_all(covariance, tracks)));

    std::vector<TrackStep::Report> reports;
    std::vector<std::int32_t> assigned;
    const sprat::TimePoint start = sprat::Clock::now();
    for (std::size_t frame = 0; frame + 1 < starts.size(); ++frame) {
        reports.clear();
        assigned.assign(tracks, -1);  // A track without a report is skipped, and stays as it is.
        for (std::size_t i = starts[frame]; i < starts[frame + 1]; ++i) {
            const Detection& seen = detections[i];
            assigned[seen.track] = static_cast<std::int32_t>(reports.size());
            const double dt = seen.seconds - std::exchange(last_seen[seen.track], seen.seconds);
            reports.push_back(
                {static_cast<float>(dt), static_cast<float>(seen.x), static_cast<float>(seen.y)});
        }
        const sprat::TimePoint due =
            is_live ? start + std::chrono::milliseconds(10 * frame) : sprat::Clock::now();
        std::this_thread::sleep_until(due);
        require(pipeline.submit(sprat::gather(sprat::view(reports), assigned), {frame, due}));
    }
    require(pipeline.flush());

    const sprat::Statistics counts = pipeline.statistics();
    std::printf("%s: %zu tracks, %zu reports; %lu of %lu frames on time, median latency %.0f us\n",
                pipeline.backend_reason().c_str(), tracks, detections.size(), counts.on_time,
                counts.accepted, milliseconds(counts.latency.p50) * 1000);
    if (!settings.out.empty()) write_fixes(settings.out, detections, fixes);
    return agrees_with_eigen(
               detections, fixes,
               {step.acceleration_density, step.position_variance, first_speed_variance})
               ? 0
               : 1;
}

}  // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv,
                       "Kalman filters through the pipeline. Input: rows of seconds, track, x, y",
                       {1}, track);
}
