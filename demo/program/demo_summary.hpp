// What a demo run found, as text and as JSON.
#pragma once

#include <array>
#include <sprat/pipeline/reports.hpp>
#include <string>

namespace sprat::demo {

/// Latencies in bins that grow by a factor of √2, from 1 µs.
class LatencyBins {
public:
    static constexpr int size = 64;

    void add(Duration latency);
    static double lower_edge_us(int bin);
    std::uint64_t operator[](int bin) const { return counts_[bin]; }
    /// From the first bin in use to one past the last.
    std::pair<int, int> used() const;

private:
    std::array<std::uint64_t, size> counts_{};
};

struct DemoSummary {
    std::string title;
    Backend backend = Backend::cpu;
    std::string backend_reason;
    std::string fault;
    Statistics statistics;
    LatencyBins latencies;
    Duration first_frame{};
    double seconds = 0;
    std::size_t buffer_bytes = 0;
    /// The process's peak resident memory, as of the first status line and at the end.
    std::size_t early_peak_bytes = 0;
    std::size_t final_peak_bytes = 0;
    std::size_t sampled_items = 0;
    /// Whether any sampled item has the status `ok`. If none has, no arithmetic was checked.
    bool has_sampled_result = false;
    double worst_error = 0;
    double error_bound = 0;

    bool is_right() const { return worst_error <= error_bound; }
    bool is_on_time() const { return statistics.on_time == statistics.accepted && fault.empty(); }
};

std::string status_line(const Statistics& statistics);
std::string to_text(const DemoSummary& summary);
std::string to_json(const DemoSummary& summary);

}  // namespace sprat::demo
