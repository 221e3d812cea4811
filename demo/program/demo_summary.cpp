#include "demo/program/demo_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace sprat::demo {
namespace {

double in_us(Duration duration) {
    return std::chrono::duration<double, std::micro>(duration).count();
}

std::string histogram_text(const LatencyBins& bins) {
    constexpr double widest_bar = 50;
    const auto [first, last] = bins.used();
    std::uint64_t fullest = 1;
    for (int bin = first; bin < last; ++bin) fullest = std::max(fullest, bins[bin]);
    std::string text;
    for (int bin = first; bin < last; ++bin) {
        const double share = static_cast<double>(bins[bin]) / static_cast<double>(fullest);
        text +=
            fmt::format("  {:>9.0f} µs {:>8} {}\n", LatencyBins::lower_edge_us(bin), bins[bin],
                        std::string(static_cast<std::size_t>(std::ceil(share * widest_bar)), '#'));
    }
    return text;
}

nlohmann::ordered_json percentiles_json(const Percentiles& times) {
    return {{"p50", in_us(times.p50)},
            {"p90", in_us(times.p90)},
            {"p99", in_us(times.p99)},
            {"p999", in_us(times.p999)},
            {"max", in_us(times.max)}};
}

}  // namespace

void LatencyBins::add(Duration latency) {
    ++counts_[std::min(static_cast<int>(2 * std::log2(std::max(in_us(latency), 1.0))), size - 1)];
}

double LatencyBins::lower_edge_us(int bin) { return std::exp2(bin / 2.0); }

std::pair<int, int> LatencyBins::used() const {
    int first = 0;
    int last = size;
    while (last > 0 && counts_[last - 1] == 0) --last;
    while (first < last && counts_[first] == 0) ++first;
    return {first, last};
}

std::string status_line(const Statistics& statistics) {
    return fmt::format(
        "{} frames, {} on time, {} missed; p50 {:.0f} µs, p99 {:.0f} µs, max {:.0f} µs",
        statistics.accepted, statistics.on_time, statistics.misses, in_us(statistics.latency.p50),
        in_us(statistics.latency.p99), in_us(statistics.latency.max));
}

std::string to_text(const DemoSummary& summary) {
    const Statistics& counts = summary.statistics;
    const Percentiles& latency = counts.latency;
    std::string text =
        fmt::format("back end  {} ({}); {:.2f} MB of buffers\n", to_string(summary.backend),
                    summary.backend_reason, static_cast<double>(summary.buffer_bytes) / 1e6);
    text += fmt::format(
        "frames    {} in {:.2f} s: {} on time, {} late, {} dropped, {} cancelled, {} failed\n",
        counts.accepted, summary.seconds, counts.on_time, counts.late, counts.dropped,
        counts.cancelled, counts.failed);
    if (!summary.fault.empty()) text += fmt::format("fault     {}\n", summary.fault);
    text += fmt::format(
        "latency   p50 {:.0f} µs, p99 {:.0f} µs, p99.9 {:.0f} µs, max {:.0f} µs, from the "
        "scheduled time\n",
        in_us(latency.p50), in_us(latency.p99), in_us(latency.p999), in_us(latency.max));
    text += histogram_text(summary.latencies);
    text += fmt::format("items     {} with a status other than ok\n", counts.failed_items);
    text += fmt::format("error     at most {:.2f} n·ε in {} sampled items; the bound is {}\n",
                        summary.worst_error, summary.sampled_items, summary.error_bound);
    if (!summary.is_right()) return text + "A result was WRONG.\n";
    if (!summary.has_sampled_result) return text + "NOTHING was checked: no item gave a result.\n";
    if (!summary.is_on_time()) return text + "Some frames were NOT on time.\n";
    return text + "Every frame was on time, and every sample right.\n";
}

std::string to_json(const DemoSummary& summary) {
    const Statistics& counts = summary.statistics;
    auto histogram = nlohmann::ordered_json::array();
    const auto [first, last] = summary.latencies.used();
    for (int bin = first; bin < last; ++bin) {
        histogram.push_back({{"from_us", LatencyBins::lower_edge_us(bin)},
                             {"to_us", LatencyBins::lower_edge_us(bin + 1)},
                             {"frames", summary.latencies[bin]}});
    }
    const nlohmann::ordered_json json{
        {"title", summary.title},
        {"backend", to_string(summary.backend)},
        {"backend_reason", summary.backend_reason},
        {"frames", counts.accepted},
        {"seconds", summary.seconds},
        {"on_time", counts.on_time},
        {"late", counts.late},
        {"dropped", counts.dropped},
        {"cancelled", counts.cancelled},
        {"failed", counts.failed},
        {"failed_items", counts.failed_items},
        {"latency_us", percentiles_json(counts.latency)},
        {"queued_us", percentiles_json(counts.queued)},
        {"computing_us", percentiles_json(counts.computing)},
        {"first_frame_us", in_us(summary.first_frame)},
        {"buffer_bytes", summary.buffer_bytes},
        {"early_peak_bytes", summary.early_peak_bytes},
        {"final_peak_bytes", summary.final_peak_bytes},
        {"sampled_items", summary.sampled_items},
        // JSON has no infinity.
        {"worst_error", std::min(summary.worst_error, std::numeric_limits<double>::max())},
        {"histogram", histogram}};
    return json.dump(2) + "\n";
}

}  // namespace sprat::demo
