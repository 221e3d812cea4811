#include "pipeline/throttling.hpp"

#include <sys/resource.h>

#include <fstream>
#include <sprat/error.hpp>

namespace sprat::detail::pipeline {
namespace {

long read_setting(const std::string& path, long linux_default) {
    long value = 0;
    return std::ifstream(path) >> value ? value : linux_default;
}

}  // namespace

void require_no_throttling(const std::string& kernel_settings) {
    const std::string refusal = "spin at a real-time priority was refused: Linux would ";
    if (rlimit limit{}; getrlimit(RLIMIT_RTTIME, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        throw Error(refusal + "end the process after " + std::to_string(limit.rlim_cur) +
                    " us of spinning; lift RLIMIT_RTTIME, or do without spin");
    }
    const long runtime = read_setting(kernel_settings + "/sched_rt_runtime_us", 950'000);
    const long period = read_setting(kernel_settings + "/sched_rt_period_us", 1'000'000);
    if (runtime >= 0 && runtime < period) {
        throw Error(refusal + "stop the pipeline for " + std::to_string(period - runtime) +
                    " us in every " + std::to_string(period) +
                    "; set kernel.sched_rt_runtime_us to -1, or do without spin");
    }
}

}  // namespace sprat::detail::pipeline
