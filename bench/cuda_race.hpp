// Sprat on the GPU, against cuBLAS and cuSOLVER unless a function says otherwise.
#pragma once

#include "bench/sweep.hpp"

namespace sprat::bench {

/// A batch call on resident data. The vendor has no batched `eig`, so that races a CPU.
Measurement race_on_gpu(const Problem& problem, support::Job job, Peers which,
                        support::Arena* arena = nullptr);
/// A batch call, against a copy that moves as many bytes.
Measurement race_device_copy(const Problem& problem);
Measurement race_chain(const Problem& problem);

/// Both sides' clocks start before any of their work on the GPU does.
enum class Timed {
    trip,          ///< From the user's arrays to every result read.
    filled_frame,  ///< From a full slot to results on the host.
};

Measurement race_frames(const Problem& problem, Timed what, Peers which);
/// A whole trip through the GPU, against Sprat's own batch call on one core.
Measurement race_one_core(const Problem& problem);

}  // namespace sprat::bench
