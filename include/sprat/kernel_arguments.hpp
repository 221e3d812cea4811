// What the library hands to kernels, its own and those compiled in a user's build.
#pragma once

#include <sprat/cooperative/routine.hpp>
#include <sprat/signature.hpp>
#include <sprat/view.hpp>

namespace sprat {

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
        if (status != Status::bad_index) status = index == -1 ? Status::skipped : Status::bad_index;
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
    cooperative::Routine routine;
    /// The operands that are read come first.
    std::uint8_t inputs;
    std::uint8_t operands;
    /// A bit for each.
    std::uint8_t complex_operands;
    /// The most rows or columns in any operand.
    std::uint8_t size;
    std::uint8_t tiles;
    /// How many of them are in the GPU's shared memory.
    std::uint8_t near_tiles;
};

/// A GPU kernel takes only as many operands as it has.
template <int Operands>
struct ArgumentsFor {
    Status* status;
    std::size_t count;
    int columns;
    /// Whether `status` comes in with the items to leave out already marked.
    bool has_marks;
    TeamCall team;
    Access operands[Operands];
};

using KernelArguments = ArgumentsFor<max_operands>;

/// The status of an item whose columns have these two: the lower failure code.
SPRAT_INLINE Status combined(Status a, Status b) {
    return a == Status::ok || (b != Status::ok && b < a) ? b : a;
}

/// Whole tiles of items for a CPU kernel.
///
/// An operand is dense, in the user's memory, or staged: in groups of a register's worth of
/// items, with one line, as long as a register, for each scalar of the item. A sum is a line of
/// doubles for each scalar, to add to.
struct LaneBlock {
    enum class Form : std::uint8_t { staged, row_major, column_major };
    static constexpr int max_line_bytes = 64;
    /// Larger operands are always staged.
    static constexpr int max_dense_scalars = 64;

    void* operands[max_operands];
    Form forms[max_operands];
    /// For an operation with state or sums, this comes in with the items to leave out marked.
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
    /// In a group.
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
    /// For teams: the threads of one, and the shared memory for its vectors and for each tile.
    int team_threads = 0;
    int vector_bytes = 0;
    int tile_bytes = 0;
    /// How many fewer than its plan says this kind of team takes.
    int spared_tiles = 0;
};

struct CpuKernels {
    /// May be null. It marks the items that it rejects with any status but `ok`.
    LaneKernel attempt = nullptr;
    /// After an `attempt`, it takes only staged operands.
    LaneKernel compute = nullptr;
    /// The items in a tile of either.
    int attempt_tile = 0;
    int compute_tile = 0;
    int line_bytes = 0;
    /// If not, every operand is staged.
    bool takes_dense = false;
    StagingKernel stage = nullptr;
    StagingKernel unstage = nullptr;
    /// For teams, instead of all the above.
    TeamKernel team = nullptr;
};

}  // namespace sprat
