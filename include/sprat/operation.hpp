// An operation described at run time: what batch calls, pipelines and programs all work from.
#pragma once

#include <memory>
#include <sprat/signature.hpp>
#include <sprat/view.hpp>
#include <string_view>
#include <vector>

namespace sprat {

struct Map;
namespace detail {
struct Implementation;
}

/// The CPU's SIMD lanes, narrowest first.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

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

struct Operand {
    const char* name = "";
    Role role = Role::input;
    ItemType type;
    /// 0 for a number, 1 for a vector and 2 for a matrix.
    int rank = 2;
};

/// From `find_operation` or `operation_of`. Copies are independent of each other.
class Operation {
public:
    Operation(const char* own_name, std::vector<Operand> own_operands,
              detail::Implementation implementation);

    const char* name;
    std::vector<Operand> operands;

    bool has(Role role) const;

private:
    friend const detail::Implementation& implementation_of(const Operation& operation) {
        return *operation.implementation_;
    }

    std::shared_ptr<const detail::Implementation> implementation_;
};

/// The built-in operation for the operands that it reads. Throws `Error`, listing what is
/// supported, if none fits. A program that calls it links the kernels of every operation.
Operation find_operation(std::string_view name, const std::vector<ItemType>& inputs);
std::vector<std::string_view> operation_names();

/// Chooses the function of an `eigh_map` operation. Throws `Error` if that cannot take it.
void set_map(Operation& operation, const Map& map);
/// The same for an option such as "cutoff". A flag is on unless its value is zero.
void set_option(Operation& operation, std::string_view name, double value);

}  // namespace sprat
