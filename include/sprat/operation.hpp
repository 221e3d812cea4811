// An operation described at run time: what batch calls, pipelines and programs all work from.
#pragma once

#include <array>
#include <sprat/kernel_arguments.hpp>
#include <sprat/signature.hpp>
#include <string_view>
#include <vector>

namespace sprat {

struct Cutoff;
struct Map;

/// The CPU's SIMD lanes, narrowest first.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };
inline constexpr int instruction_set_count = 3;

/// The widest set that this processor has.
InstructionSet best_instruction_set();
const char* to_string(InstructionSet set);

/// The items of a batch or a frame whose status is not `ok`.
struct ItemCounts {
    std::uint64_t failed = 0;  ///< Any status but `ok` and `skipped`.
    std::uint64_t skipped = 0;

    ItemCounts& operator+=(const ItemCounts& other) {
        failed += other.failed;
        skipped += other.skipped;
        return *this;
    }
};

/// An operand as the user sees it.
struct Operand {
    const char* name = "";
    Role role = Role::input;
    ItemType type;
    /// 0 for a number, 1 for a vector and 2 for a matrix.
    int rank = 2;
};

/// What a built-in operation makes of an operand.
struct Structure {
    /// Whether the padding's diagonal is one.
    bool has_unit_padding = false;
    /// Whether it reads the lower triangle alone.
    bool is_hermitian = false;
};

/// An operand as the kernel was compiled. A smaller one is padded with zeros and cropped again, and
/// an output that the user has no operand for is dropped.
struct KernelOperand {
    Role role = Role::input;
    ItemType type;
    Structure structure{};
};

/// The largest kernel that takes B a column at a time, which repeats the work on A for each.
inline constexpr int max_rows_by_column = 4;

/// How the user's operands reach one back end's kernel.
struct Binding {
    std::vector<KernelOperand> operands;
    /// Which of these each of the user's is.
    std::array<int, max_operands> places{0, 1, 2, 3, 4, 5, 6, 7};
    /// Those of the user's that the kernel sees one column at a time, and their width.
    std::array<bool, max_operands> by_column{};
    int columns = 1;
};

struct Operation {
    const char* name = "";
    std::vector<Operand> operands;
    /// The function object's bytes, for calls that bring none.
    std::vector<std::byte> parameters;

    Binding on_cpu;
    Binding on_gpu;
    TeamCall team{};
    std::array<CpuKernels, instruction_set_count> cpu{};
    CudaKernels cuda;

    bool has(Role role) const;
    bool goes_by_column(std::size_t operand) const {
        return on_cpu.by_column[operand] || on_gpu.by_column[operand];
    }
    bool takes_cpu_teams() const { return cpu[0].team != nullptr; }
    bool takes_gpu_teams() const { return cuda.team_threads > 0; }
    /// The doubles in all its sums.
    int sum_scalars() const;
};

/// The most rows or columns in an operand of a built-in operation.
inline constexpr int max_size = 64;
/// Up to here a matrix fits in one lane or thread, as `eig` needs.
inline constexpr int max_lane_size = 8;

/// The built-in operation for the operands that it reads. Throws `Error`, listing what is
/// supported, if none fits.
Operation find_operation(std::string_view name, const std::vector<ItemType>& inputs);
std::vector<std::string_view> operation_names();

/// An operand of a built-in operation, whatever its size.
struct OperandForm {
    const char* name;
    /// A letter for each dimension: none for a number, one for a vector, two for a matrix. The
    /// inputs fix their values. `k` is the smaller of `m` and `n`, and `c` is the columns of B.
    std::string_view shape;
    Structure structure{};
};

/// The operands that a built-in operation reads. Throws `Error` for an unknown name.
Span<const OperandForm> input_forms(std::string_view name);

/// Throws `Error` if a built-in operation cannot take `parameters`, an operation object's bytes.
void check_parameters(const Operation& operation, const void* parameters);
/// Checks a map, and makes it the one that an `eigh_map` operation applies.
void set_map(Operation& operation, const Map& map);
/// The same for the cut-off of least squares and pseudo-inverses.
void set_cutoff(Operation& operation, const Cutoff& cutoff);

}  // namespace sprat
