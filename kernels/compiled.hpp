#pragma once

#include <sprat/operation.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat::builtins {

struct Shape {
    std::string_view name;
    std::vector<KernelOperand> operands;
};

template <class Code>
struct Compiled : Shape {
    Code code;
};

using CpuCode = std::array<CpuKernels, instruction_set_count>;

/// Every kernel of a back end's list. A build without CUDA has the GPU's shapes and no code.
const std::vector<Compiled<CpuCode>>& compiled_for_cpu();
const std::vector<Compiled<CudaKernels>>& compiled_for_gpu();

/// Gives team kernels to an operation that has its name and operands.
void give_to_teams(Operation& operation, bool on_cpu, bool on_gpu);

constexpr std::size_t parameter_bytes(std::string_view name) {
    return name == "eigh_map" ? sizeof(ops::MapParameters) : sizeof(ops::Parameters);
}

}  // namespace sprat::builtins
