// What the library hands to kernels, its own and those compiled in a user's build.
#pragma once

#include <sprat/detail/item_rules.hpp>
#include <sprat/layout.hpp>

namespace sprat::detail {

/// Where a kernel finds one operand. Distances are in real scalars.
struct Access {
    void* data;
    const std::int32_t* indices;
    std::size_t extent;
    std::ptrdiff_t item_step;
    /// From one column to the next, in a kernel that takes a wide operand column by column.
    std::ptrdiff_t column_step;
    EntryLayout entries;
    /// Whether `count` items follow each other, each exactly the kernel's `Matrix`.
    bool is_dense;
    /// The same, but in column-major order.
    bool is_column_major;
    bool has_unit_padding;

    /// The place in memory of an item of the batch; or −1, and then `status` says why.
    SPRAT_INLINE std::ptrdiff_t locate(std::size_t item, Status& status) const {
        return checked(index_of(item), status);
    }

    SPRAT_INLINE std::ptrdiff_t index_of(std::size_t item) const {
        return indices == nullptr ? static_cast<std::ptrdiff_t>(item) : indices[item];
    }

    SPRAT_INLINE std::ptrdiff_t checked(std::ptrdiff_t index, Status& status) const {
        if (static_cast<std::size_t>(index) < extent) return index;
        status = left_out(status, index);
        return -1;
    }
};

/// Where scalar i of a `Matrix` lies in a column-major item.
template <class Item>
SPRAT_INLINE constexpr int column_major_place(int i) {
    constexpr int parts = math::scalar_count<Item> / Item::size;
    return (i / parts % Item::cols * Item::rows + i / parts / Item::cols) * parts + i % parts;
}

/// For matrices that get a team of lanes or threads each: what the team is to do.
struct TeamCall {
    /// Of the kernel's family.
    std::uint8_t routine;
    /// The operands that are read come first.
    std::uint8_t inputs;
    std::uint8_t operands;
    /// A bit for each operand that is complex.
    std::uint8_t complex_operands;
    /// The most rows or columns in any operand.
    std::uint8_t size;
    /// On the GPU: how many tiles are in shared memory.
    std::uint8_t near_tiles;
};

/// A GPU kernel takes only as many operands as it has.
template <int Operands>
struct ArgumentsFor {
    Status* status;
    std::size_t count;
    int columns;
    /// Whether `status` comes in already set, to `ok` or to the reason for leaving an item out.
    bool has_preset_status;
    TeamCall team;
    Access operands[Operands];

    SPRAT_INLINE Status first_status(std::size_t item) const {
        return has_preset_status ? status[item] : Status::ok;
    }
};

using KernelArguments = ArgumentsFor<max_operands>;

/// How a CPU kernel finds an operand: dense in the user's memory, or staged. Staged items are in
/// groups of a register's worth, with one line, as long as a register, for each scalar of the item.
enum class Arrangement : std::uint8_t { staged, row_major, column_major };

/// Whole packs of items for a CPU kernel, where a pack is what it computes at once. A sum is a line
/// of doubles for each scalar, to add to.
struct LaneBlock {
    static constexpr int max_line_bytes = 64;
    /// Larger operands are always staged.
    static constexpr int max_dense_scalars = 64;
    /// What can be staged: in one operand, and in all of them.
    static constexpr int max_operand_scalars = 24 * 24;
    static constexpr int max_kernel_scalars = 2 * max_operand_scalars;

    void* operands[max_operands];
    Arrangement arrangements[max_operands];
    /// For an operation with state or sums, it comes in saying which items to leave out.
    Status* status;
    int count;
    const void* parameters;
};

/// Where the scalars of an item in the user's memory go in a staged group.
struct StagingPlan {
    static constexpr int run_bytes = 16;
    struct Place {
        std::ptrdiff_t offset;
        int line;
    };

    const Place* places;
    /// Each is the first of the places that make up `run_bytes` adjacent bytes.
    const std::uint16_t* runs;
    const std::uint16_t* singles;
    int run_count;
    int single_count;
    /// A staged group has this many lines; each holds one scalar of every item.
    int lines;
    std::ptrdiff_t item_step;
};

/// Moves whole groups, given the address of each item.
using StagingKernel = void (*)(const StagingPlan&, void* const* items, int count, void* staged);

/// Returns whether any item is not `ok`.
using LaneKernel = bool (*)(const LaneBlock&);

/// Computes the items [begin, end), and writes their statuses.
using TeamKernel = void (*)(const KernelArguments&, const void* parameters, std::size_t begin,
                            std::size_t end);

/// Addresses of `__global__` functions; null unless nvcc compiled the operation.
struct CudaKernels {
    const void* general = nullptr;
    /// May be null. It is quicker to start, but takes only whole batches of dense or column-major
    /// operands that are aligned to 16 bytes.
    const void* plain = nullptr;
    /// For teams: the threads of one, and the bytes of its lines and of each row of a tile.
    int team_threads = 0;
    int line_bytes = 0;
    int tile_row_bytes = 0;
    /// How many tiles a routine takes.
    int (*tiles)(int routine) = nullptr;
};

struct CpuKernels {
    /// May be null. It gives the items that it rejects any status but `ok`.
    LaneKernel attempt = nullptr;
    /// After an `attempt`, it takes only staged operands.
    LaneKernel compute = nullptr;
    /// The items in a pack of each.
    int attempt_pack = 0;
    int compute_pack = 0;
    int line_bytes = 0;
    /// Whether it can work on dense operands where they are.
    bool takes_dense = false;
    StagingKernel stage = nullptr;
    StagingKernel unstage = nullptr;
    /// For teams, instead of all the above.
    TeamKernel team = nullptr;
};

/// The library's kernels for one family and one type. They are in object files of their own, so a
/// program links only those that it names.
struct FamilyKernels;
template <class Family, class T>
const FamilyKernels& family_kernels();

}  // namespace sprat::detail
