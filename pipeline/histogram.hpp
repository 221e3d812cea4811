#pragma once

#include <algorithm>
#include <array>
#include <sprat/pipeline/reports.hpp>

namespace sprat::detail::pipeline {

/// Durations in fixed memory: 32 bins for every doubling of nanoseconds.
class Histogram {
public:
    void add(Duration duration) {
        duration = std::max(duration, Duration{});
        ++counts_[bin_of(static_cast<std::uint64_t>(duration.count()))];
        ++total_;
        max_ = std::max(max_, duration);
    }

    Percentiles percentiles() const {
        std::size_t bin = 0;
        std::uint64_t seen = counts_[0];
        const auto next = [&](std::uint64_t per_mille) {
            while (seen * 1000 < total_ * per_mille) seen += counts_[++bin];
            return std::min(max_, Duration(top_of(bin)));
        };
        return {next(500), next(900), next(990), next(999), max_};
    }

private:
    static constexpr int precision_bits = 5;
    static constexpr std::uint64_t per_doubling = 1U << precision_bits;

    static std::size_t bin_of(std::uint64_t value) {
        const int shift = 63 - __builtin_clzll(value | per_doubling) - precision_bits;
        return shift * per_doubling + (value >> shift);
    }

    static std::uint64_t top_of(std::size_t bin) {
        const std::uint64_t shift = std::max<std::uint64_t>(bin / per_doubling, 1) - 1;
        return ((bin - shift * per_doubling + 1) << shift) - 1;
    }

    std::array<std::uint64_t, (64 - precision_bits) * per_doubling> counts_{};
    std::uint64_t total_ = 0;
    Duration max_{};
};

}  // namespace sprat::detail::pipeline
