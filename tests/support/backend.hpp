// Tests tagged [backend] run on the CPU, or on the GPU if SPRAT_TEST_BACKEND is "cuda".
#pragma once

#include <cstdio>
#include <cstdlib>
#include <sprat/error.hpp>
#include <sprat/pipeline/options.hpp>
#include <string_view>

#include "kernels/cuda/device.hpp"

namespace sprat::test {

/// The exit status that CTest reports as skipped.
inline constexpr int skipped = 77;

inline Backend backend() {
    const char* const name = std::getenv("SPRAT_TEST_BACKEND");
    return name != nullptr && std::string_view(name) == "cuda" ? Backend::cuda : Backend::cpu;
}

using detail::cuda::has_gpu;

inline bool lacks_requested_gpu() {
    if (backend() != Backend::cuda || has_gpu()) return false;
    std::puts("skipped: there is no GPU");
    return true;
}

inline PipelineOptions options_for_backend(std::size_t capacity) {
    PipelineOptions options;
    options.backend = backend();
    options.capacity = capacity;
    options.deadline = std::chrono::seconds(60);
    return options;
}

}  // namespace sprat::test
