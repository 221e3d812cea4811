#pragma once

#include "pipeline/cuda/resources.hpp"

namespace sprat::detail::pipeline {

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
    std::size_t parameter_bytes_;
    cuda::ParameterBytes parameters_{};
    std::array<void*, 3> pointers_{};
    Graph graph_;
    cudaGraphNode_t node_ = nullptr;
    GraphExec executable_;
};

}  // namespace sprat::detail::pipeline
