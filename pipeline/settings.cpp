#include "pipeline/settings.hpp"

#include <pthread.h>
#include <sched.h>

#include <system_error>

#include "kernels/arguments.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/parameters.hpp"
#include "pipeline/throttling.hpp"

namespace sprat::detail::pipeline {
namespace {

constexpr int max_realtime_priority = 98;  // The watchdog runs one above.

template <class Number>
void require_range(const char* name, Number value, Number low, Number high) {
    if (value >= low && value <= high) return;
    throw Error(std::string(name) + " must be " + std::to_string(low) + " to " +
                std::to_string(high) + ", not " + std::to_string(value));
}

void set_affinity(pthread_t thread, const std::vector<int>& cores) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int core : cores) CPU_SET(core, &set);
    // Linux keeps whichever of the cores it can give, so read back what that was.
    const bool was_set = pthread_setaffinity_np(thread, sizeof set, &set) == 0 &&
                         pthread_getaffinity_np(thread, sizeof set, &set) == 0;
    for (const int core : cores) {
        if (was_set && CPU_ISSET(core, &set)) continue;
        throw Error("cpu_affinity was refused: core " + std::to_string(core) +
                    " is absent or not open to this process");
    }
}

/// Without a priority of their own, the pipeline's threads inherit the constructing thread's.
bool will_be_realtime(const PipelineOptions& options) {
    const int policy = sched_getscheduler(0);
    return options.realtime_priority > 0 || policy == SCHED_FIFO || policy == SCHED_RR;
}

}  // namespace

PipelineOptions checked(const PipelineOptions& options, const Operation& operation,
                        bool has_callback) {
    require_range<std::size_t>("capacity", options.capacity, 1, PipelineOptions::max_capacity);
    require_range<std::size_t>("indexed_capacity", options.indexed_capacity.value_or(1), 1,
                               INT32_MAX);
    require_range("depth", options.depth, 1, PipelineOptions::max_depth);
    require_range("realtime_priority", options.realtime_priority, 0, max_realtime_priority);
    for (const int core : options.cpu_affinity) {
        require_range("a core in cpu_affinity", core, 0, CPU_SETSIZE - 1);
    }
    cpu::check_settings(Cpu{options.cpu_threads});
    if (options.deadline <= Duration{} || options.deadline > PipelineOptions::max_deadline) {
        throw Error("deadline must be more than zero and at most 24 hours");
    }
    if (options.gpu && *options.gpu < 0) throw Error("gpu must not be negative");
    if (options.when_full == WhenFull::drop_oldest && options.depth < 3) {
        throw Error("drop_oldest needs a depth of at least 3, not " +
                    std::to_string(options.depth));
    }
    if (operation.has(Role::state) &&
        (options.when_full == WhenFull::drop_oldest || options.drop_overdue)) {
        throw Error("this operation updates state, so it cannot take drop_oldest or drop_overdue");
    }
    parameters_for(operation, nullptr);
    if (options.spin && will_be_realtime(options)) require_no_throttling();
    if (has_callback && options.on_ready) {
        throw Error("on_ready is for a pipeline that is polled, but this one has a callback");
    }
    return options;
}

void configure_thread(std::thread::native_handle_type thread, const char* name,
                      const PipelineOptions& options, int boost) {
    pthread_setname_np(thread, name);
    if (!options.cpu_affinity.empty()) set_affinity(thread, options.cpu_affinity);
    if (options.realtime_priority == 0) return;
    const sched_param parameter{options.realtime_priority + boost};
    if (const int error = pthread_setschedparam(thread, SCHED_FIFO, &parameter)) {
        throw Error("realtime_priority was refused (" + std::generic_category().message(error) +
                    "); it needs CAP_SYS_NICE or an rtprio limit of " +
                    std::to_string(options.realtime_priority + 1));
    }
}

}  // namespace sprat::detail::pipeline
