#pragma once

#include "pipeline/cuda_resources.hpp"

namespace sprat::pipeline {

/// A graph of one kernel node. A launch whose arguments differ from the last updates the node.
class FrameGraph {
public:
    FrameGraph(const Operation& operation, const KernelArguments& arguments,
               const cuda::LaunchContext& context);

    void launch(const KernelArguments& arguments, const std::byte* parameters, cudaStream_t stream);

private:
    cudaKernelNodeParams describe_node();

    const Operation& operation_;
    KernelArguments arguments_;
    cuda::LaunchContext context_;
    std::vector<std::byte> parameters_;
    std::array<void*, 3> pointers_{};
    Graph graph_;
    cudaGraphNode_t node_ = nullptr;
    GraphExec executable_;
};

}  // namespace sprat::pipeline
