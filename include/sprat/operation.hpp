// An operation described at run time: what batch calls, pipelines and programs all work from.
#pragma once

#include <array>
#include <sprat/signature.hpp>
#include <sprat/view.hpp>
#include <string_view>
#include <vector>

namespace sprat {

/// The CPU's SIMD lanes, narrowest first.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };
inline constexpr int instruction_set_count = 3;

/// The widest set that this processor has.
InstructionSet best_instruction_set();
const char* to_string(InstructionSet set);

/// Where a kernel finds one operand.
struct Access {
    void* data;
    Strides strides;
    /// Scalars from one column to the next, in a kernel that takes a wide operand column by column.
    std::ptrdiff_t column_step;
    bool is_dense;
};

struct KernelArguments {
    Access operands[max_operands];
    Status* status;
    std::size_t count;
    int columns;
};

/// The status of an item whose columns have these two: the lower failure code.
SPRAT_INLINE Status combined(Status a, Status b) {
    return a == Status::ok || (b != Status::ok && b < a) ? b : a;
}

/// Computes the items [begin, end) and returns how many failed.
using CpuKernel = std::size_t (*)(const KernelArguments&, std::size_t begin, std::size_t end);

/// Addresses of `__global__` functions; null in a build without CUDA.
struct CudaKernels {
    const void* dense = nullptr;
    const void* strided = nullptr;
};

struct Operand {
    const char* name = "";
    Role role = Role::input;
    ItemType type;
    bool by_column = false;  ///< The kernels see one column at a time.
};

struct Operation {
    const char* name = "";
    std::vector<Operand> operands;
    int columns = 1;  ///< Of the operands that go by column.
    std::array<CpuKernel, instruction_set_count> cpu{};
    CudaKernels cuda;
};

inline constexpr int max_columns = 64;

/// The built-in operation for these inputs. Throws `Error`, listing what is supported, if none
/// fits.
Operation find_operation(std::string_view name, const std::vector<ItemType>& inputs);
std::vector<std::string_view> operation_names();

namespace detail {

template <class... Operands>
std::vector<ItemType> input_types(Signature<Operands...> /*unused*/) {
    std::vector<ItemType> types;
    ((Operands::is_read ? types.push_back(item_type_of<typename Operands::Item>()) : void()), ...);
    return types;
}

}  // namespace detail

template <class Op>
const Operation& operation_of() {
    // Never destroyed: a static pipeline or a running thread may use it during exit.
    static const auto* const operation =
        new Operation(find_operation(Op::builtin, detail::input_types(typename Op::Signature{})));
    return *operation;
}

}  // namespace sprat
