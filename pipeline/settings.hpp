#pragma once

#include <sprat/operation.hpp>
#include <sprat/pipeline/options.hpp>
#include <thread>

namespace sprat::detail::pipeline {

/// Returns `options`, or throws `Error` naming the first bad setting.
PipelineOptions checked(const PipelineOptions& options, const Operation& operation,
                        bool has_callback);

/// Gives a thread its name and the affinity asked for; and the real-time priority, plus `boost`.
/// Throws `Error` if the system refuses any of it.
void configure_thread(std::thread::native_handle_type thread, const char* name,
                      const PipelineOptions& options, int boost);

}  // namespace sprat::detail::pipeline
