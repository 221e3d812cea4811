// The part of an `Operation` that only Sprat sees: its kernels, and how its operands reach them.
#pragma once

#include <sprat/detail/definition.hpp>
#include <sprat/detail/kernel_arguments.hpp>
#include <sprat/operation.hpp>

namespace sprat::detail {

inline constexpr int instruction_set_count = 3;
inline constexpr std::size_t max_parameter_bytes = 2048;
/// The largest kernel that takes B a column at a time, which repeats the work on A for each.
inline constexpr int max_rows_by_column = 4;

/// An operand as the kernel was compiled. A smaller one is padded and cropped again, and an output
/// that the user has no operand for is dropped.
struct KernelOperand {
    Role role = Role::input;
    ItemType type;
    Structure structure{};
};

/// How the user's operands reach one kernel.
struct Binding {
    std::vector<KernelOperand> operands;
    /// Which of these each of the user's is.
    std::array<int, max_operands> places{0, 1, 2, 3, 4, 5, 6, 7};
    /// Those of the user's that the kernel sees one column at a time, and their width.
    std::array<bool, max_operands> by_column{};
    int columns = 1;
    TeamCall team{};
};

/// For a kernel that takes these operands as they are. `routine` matters only to teams.
Binding exact_binding(const std::vector<Operand>& operands, int routine);

template <class Kernels>
struct Bound : Binding {
    Kernels kernels;
};

struct CatalogueEntry;

struct Implementation {
    /// Null for the user's own operation.
    const CatalogueEntry* entry = nullptr;
    /// The function object's bytes, for calls that bring none.
    std::vector<std::byte> parameters;
    std::array<Bound<CpuKernels>, instruction_set_count> cpu;
    Bound<CudaKernels> gpu;

    const Bound<CpuKernels>& on(InstructionSet set) const {
        return cpu[static_cast<std::size_t>(set)];
    }
    /// Whether any back end takes this operand a column at a time.
    bool goes_by_column(std::size_t operand) const;
};

/// `number` is the operation's place in the catalogue.
Operation builtin_operation(int number, const FamilyKernels& kernels, ScalarType scalar,
                            Sizes sizes);
Operation custom_operation(std::vector<Operand> operands, const CpuKernels& cpu,
                           const CudaKernels& gpu, int routine = 0);
/// A copy that holds this object's bytes. Throws `Error` if the operation cannot take them.
Operation with_parameters(const Operation& operation, const void* parameters, std::size_t bytes);

}  // namespace sprat::detail
