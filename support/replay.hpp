#pragma once

#include <functional>
#include <sprat/error.hpp>

#include "pipeline/cuda/resources.hpp"

namespace sprat::support {

using detail::cuda::check;

/// Work on a stream, run as a graph if it can be captured and call by call if not.
class Replay {
public:
    Replay(cudaStream_t stream, std::function<void()> enqueue)
        : stream_(stream), enqueue_(std::move(enqueue)) {
        run();  // Libraries load kernels and allocate on their first call.
        check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "capturing");
        bool was_enqueued = true;
        try {
            enqueue_();
        } catch (const Error&) {
            was_enqueued = false;
        }
        cudaGraph_t captured = nullptr;
        const bool is_valid = cudaStreamEndCapture(stream, &captured) == cudaSuccess;
        const detail::pipeline::Graph graph(captured);
        cudaGetLastError();
        if (!was_enqueued || !is_valid) return;
        cudaGraphExec_t executable = nullptr;
        check(cudaGraphInstantiateWithFlags(&executable, captured, 0), "instantiating");
        executable_.reset(executable);
    }

    bool is_graph() const { return executable_ != nullptr; }

    /// Returns when the work has ended. The runtime waits by spinning.
    void run() const {
        if (executable_) {
            check(cudaGraphLaunch(executable_.get(), stream_), "launching");
        } else {
            enqueue_();
        }
        check(cudaStreamSynchronize(stream_), "waiting");
    }

private:
    cudaStream_t stream_;
    std::function<void()> enqueue_;
    detail::pipeline::GraphExec executable_;
};

}  // namespace sprat::support
