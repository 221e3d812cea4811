#pragma once

#include <string>

namespace sprat::detail::pipeline {

/// Throws `Error`, naming the limit, if Linux would stop a real-time thread that never sleeps.
void require_no_throttling(const std::string& kernel_settings = "/proc/sys/kernel");

}  // namespace sprat::detail::pipeline
