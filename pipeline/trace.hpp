// NVTX ranges, for Nsight Systems.
#pragma once

#if defined(SPRAT_WITH_CUDA)
#include <nvtx3/nvToolsExt.h>
#endif

namespace sprat::detail::pipeline {

class TraceRange {
public:
#if defined(SPRAT_WITH_CUDA)
    explicit TraceRange(const char* name) { nvtxRangePushA(name); }
    ~TraceRange() { nvtxRangePop(); }
#else
    explicit TraceRange(const char* /*name*/) {}
#endif
    TraceRange(const TraceRange&) = delete;
    TraceRange& operator=(const TraceRange&) = delete;
};

}  // namespace sprat::detail::pipeline
