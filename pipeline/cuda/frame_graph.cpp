#include "pipeline/cuda/frame_graph.hpp"

#include <algorithm>

namespace sprat::detail::pipeline {
namespace {

using cuda::check;

/// Compares what can change between the frames of one slot.
bool are_equal(const KernelArguments& a, const KernelArguments& b) {
    return a.count == b.count && a.has_preset_status == b.has_preset_status &&
           std::equal(std::begin(a.operands), std::end(a.operands), std::begin(b.operands),
                      [](const Access& x, const Access& y) { return x.extent == y.extent; });
}

}  // namespace

// The node API, since another thread's device-wide sync would break a stream capture.
FrameGraph::FrameGraph(const Operation& operation, const KernelArguments& arguments,
                       const cuda::LaunchContext& context)
    : operation_(operation),
      arguments_(arguments),
      context_(context),
      parameter_bytes_(implementation_of(operation).parameters.size()) {
    std::copy_n(implementation_of(operation).parameters.data(), parameter_bytes_,
                parameters_.bytes);
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0), "creating a graph");
    graph_.reset(graph);
    const cudaKernelNodeParams node = describe_node();
    check(cudaGraphAddKernelNode(&node_, graph, nullptr, 0, &node), "adding a graph's kernel");
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiateWithFlags(&executable, graph, 0), "instantiating a graph");
    executable_.reset(executable);
}

void FrameGraph::launch(const KernelArguments& arguments, const std::byte* parameters,
                        cudaStream_t stream) {
    const RuntimeGuard guard;
    guard.require_runtime();
    if (!are_equal(arguments, arguments_) ||
        !std::equal(parameters, parameters + parameter_bytes_, parameters_.bytes)) {
        arguments_ = arguments;
        std::copy_n(parameters, parameter_bytes_, parameters_.bytes);
        const cudaKernelNodeParams node = describe_node();
        check(cudaGraphExecKernelNodeSetParams(executable_.get(), node_, &node),
              "updating a frame's graph");
    }
    check(cudaGraphLaunch(executable_.get(), stream), "launching a frame");
}

cudaKernelNodeParams FrameGraph::describe_node() {
    const cuda::Grid grid(operation_, arguments_.count);
    context_.rounds = grid.rounds;
    pointers_ = {&arguments_, &context_, &parameters_};
    cudaKernelNodeParams node{};
    node.func = const_cast<void*>(cuda::prepare_kernel(operation_, grid, arguments_));
    node.gridDim = dim3(static_cast<unsigned>(grid.blocks));
    node.blockDim = dim3(grid.threads);
    node.sharedMemBytes = grid.shared_bytes;
    node.kernelParams = pointers_.data();
    return node;
}

}  // namespace sprat::detail::pipeline
