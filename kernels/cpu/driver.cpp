// Feeds a range of items to an operation's lane kernels, a block at a time.
//
// A kernel works on dense operands where they are. All others, and the last partial pack, are
// staged, so every item runs the same instructions. The items that an attempt rejects wait in a
// queue, and are then read again and computed together.
#include "kernels/cpu/driver.hpp"

#include <algorithm>
#include <numeric>
#include <sprat/detail/cpu/tuning.hpp>
#include <utility>

#include "kernels/cpu/mover.hpp"

namespace sprat::detail::cpu {
namespace {

constexpr int max_block = 256;
constexpr std::size_t cache_line = LaneBlock::max_line_bytes;
constexpr std::size_t max_staging_bytes = LaneBlock::max_kernel_scalars * LaneBlock::max_line_bytes;
static_assert(max_sum_scalars <= LaneBlock::max_kernel_scalars, "every custom operation must fit");

/// Consecutive items, or those of a list.
struct Selection {
    std::size_t first;
    const std::size_t* list;
    int count;

    std::size_t operator[](int i) const { return list != nullptr ? list[i] : first + i; }
};

template <class Scalar>
class Driver {
public:
    explicit Driver(const Task& task) : task_(task), operands_(task.binding.operands) {
        const std::size_t line_bytes = task.kernels.line_bytes;
        const int group = static_cast<int>(line_bytes / sizeof(Scalar));
        std::size_t group_bytes = group;  // Their statuses.
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            ports_[i].arrangement = direct_arrangement(i);
            group_bytes += lines(i) * line_bytes;
            has_sums_ = has_sums_ || operands_[i].role == Role::sum;
            takes_status_ = takes_status_ || has_sums_ || operands_[i].role == Role::state;
            may_leave_out_ = may_leave_out_ || may_lack_items(i);
        }
        const std::size_t item_bytes = group_bytes / group;
        is_streaming_ = line_bytes == cache_line && item_bytes > cache_line &&
                        task.arguments.count * item_bytes > Tuning::cached_bytes;
        const int unit = task.kernels.attempt_pack;
        block_ =
            std::clamp(static_cast<int>(Tuning::staging_bytes / group_bytes) * group / unit * unit,
                       unit, max_block);

        std::byte* next = staging_;
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            const bool is_sum = operands_[i].role == Role::sum;
            const std::size_t bytes = lines(i) * line_bytes * (is_sum ? 1 : block_ / group);
            ports_[i].staged = reinterpret_cast<Scalar*>(std::exchange(next, next + bytes));
            if (is_sum)
                std::fill_n(reinterpret_cast<double*>(ports_[i].staged), bytes / sizeof(double),
                            0.0);
        }
    }

    ItemCounts run() {
        const CpuKernels& kernels = task_.kernels;
        const bool is_all_direct =
            std::all_of(ports_, ports_ + operands_.size(),
                        [](const Port& port) { return port.arrangement != Arrangement::staged; });
        const std::size_t block = !is_all_direct  ? block_
                                  : is_streaming_ ? Tuning::streaming_block
                                                  : max_block;
        std::size_t first = task_.begin;
        for (std::size_t count = head_to_align(); first < task_.end; first += count, count = 0) {
            if (count == 0) count = std::min(block, task_.end - first);
            if (count > static_cast<std::size_t>(kernels.attempt_pack))
                count -= count % kernels.attempt_pack;
            if (is_streaming_) prefetch(first + Tuning::prefetch_distance, count);
            run_items(kernels.attempt != nullptr, {first, nullptr, static_cast<int>(count)});
            while (queued_ >= block_) redo(block_);
        }
        if (queued_ > 0) redo(queued_);
        if (has_sums_) total_sums();
        return counts_;
    }

private:
    struct Port {
        Scalar* staged;
        /// How a block of whole packs reaches the kernel.
        Arrangement arrangement;
        bool is_planned = false;
        /// How many staged items hold their padding, and the value that is one for all.
        int prepared = 0;
        Mover<Scalar> mover;
    };

    const Access& access(std::size_t i) const { return task_.arguments.operands[i]; }
    std::size_t lines(std::size_t i) const {
        return operands_[i].type.bytes() / operands_[i].type.part_bytes();
    }
    Scalar* address(std::size_t i, std::ptrdiff_t index) const {
        return static_cast<Scalar*>(access(i).data) + index * access(i).item_step;
    }
    Status& status_of(std::size_t item) const { return task_.status[item - task_.begin]; }

    bool may_lack_items(std::size_t i) const {
        return is_read(operands_[i].role) &&
               (access(i).indices != nullptr || access(i).extent < task_.end);
    }

    Arrangement direct_arrangement(std::size_t i) const {
        const Access& own = access(i);
        if (!task_.kernels.takes_dense || lines(i) > LaneBlock::max_dense_scalars ||
            operands_[i].role == Role::sum)
            return Arrangement::staged;
        // A rejected item is read again, so an attempt must not overwrite its inputs.
        for (std::size_t other = 0; other < operands_.size(); ++other) {
            const bool is_in_place =
                operands_[i].role == Role::output && other != i && access(other).data == own.data;
            if (is_in_place && task_.kernels.attempt != nullptr) return Arrangement::staged;
        }
        return own.is_dense          ? Arrangement::row_major
               : own.is_column_major ? Arrangement::column_major
                                     : Arrangement::staged;
    }

    /// How many items to do first, so that the largest stores of the rest do not straddle cache
    /// lines.
    std::size_t head_to_align() const {
        if (has_sums_ || task_.end - task_.begin < Tuning::min_aligned_items) return 0;
        std::size_t largest = operands_.size() - 1;
        for (std::size_t i = largest; i-- > 0;) {
            if (is_stored(operands_[i].role) &&
                (!is_stored(operands_[largest].role) || lines(i) > lines(largest)))
                largest = i;
        }
        if (ports_[largest].arrangement == Arrangement::staged) return 0;
        for (int head = 0;
             head < std::min<int>(cache_line / sizeof(Scalar), task_.kernels.attempt_pack);
             ++head) {
            if (reinterpret_cast<std::uintptr_t>(address(largest, task_.begin + head)) %
                    cache_line ==
                0)
                return head;
        }
        return 0;
    }

    /// Of the dense operands; staging prefetches the others. Inlined, since GCC drops a call that
    /// only prefetches.
    __attribute__((always_inline)) void prefetch(std::size_t first, std::size_t count) const {
        for (std::size_t i = 0; i < operands_.size() && first + count <= task_.end; ++i) {
            if (ports_[i].arrangement == Arrangement::staged) continue;
            const Scalar* const start = address(i, first);
            for (std::size_t k = 0; k < count * lines(i); k += cache_line / sizeof(Scalar))
                __builtin_prefetch(start + k, 0, 2);
        }
    }

    const Mover<Scalar>& mover(std::size_t i) {
        Port& port = ports_[i];
        if (!std::exchange(port.is_planned, true))
            port.mover.plan(access(i), operands_[i], task_.kernels);
        return port.mover;
    }

    /// Fills `left_out_` with `ok`, or with why an item is left out. Returns whether any is. Such
    /// items are never queued, so these are consecutive.
    bool find_left_out(std::size_t first, int count) {
        if (task_.arguments.has_preset_status) {
            std::copy_n(&status_of(first), count, left_out_);
        } else {
            std::fill_n(left_out_, count, Status::ok);
        }
        const Access* checked = nullptr;
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            const Access source = access(i);
            const bool is_repeat = checked != nullptr && checked->indices == source.indices &&
                                   checked->extent == source.extent;
            if (!may_lack_items(i) || is_repeat) continue;
            checked = &access(i);
            for (int n = 0; n < count; ++n) source.locate(first + n, left_out_[n]);
        }
        return std::any_of(left_out_, left_out_ + count,
                           [](Status why) { return why != Status::ok; });
    }

    /// Fills `addresses_`. An item that the operand lacks gets another's, which adds no iterations.
    void find_addresses(std::size_t i, const Selection& items) {
        const Access source = access(i);
        auto* const data = static_cast<Scalar*>(source.data);
        const int count = items.count;
        if (items.list == nullptr && !may_lack_items(i)) {
            Scalar* const first = address(i, items.first);
            for (int n = 0; n < count; ++n) addresses_[n] = first + n * source.item_step;
            return;
        }
        for (int n = 0; n < count; ++n) {
            const std::size_t place =
                source.indices != nullptr ? source.indices[items[n]] : items[n];
            addresses_[n] = data + static_cast<std::ptrdiff_t>(place < source.extent ? place : 0) *
                                       source.item_step;
        }
    }

    void stage(std::size_t i, const Selection& items, int padded) {
        Port& port = ports_[i];
        const Access source = access(i);
        const bool is_state = operands_[i].role == Role::state;
        const bool is_prepared = port.prepared >= padded;
        if (is_prepared && source.item_step == 0 && !is_state) return;
        if (!is_prepared || is_state) mover(i).pad(port.staged, padded);
        port.prepared = std::max(port.prepared, padded);
        if (source.extent == 0) {
            std::fill_n(port.staged, lines(i) * block_, Scalar{0});
            return;
        }

        find_addresses(i, items);
        std::fill(addresses_ + items.count, addresses_ + padded, addresses_[0]);
        mover(i).load(addresses_, padded, port.staged);
    }

    /// Writes the items that are ok.
    void unstage(std::size_t i, const Selection& items, int padded, bool is_all_ok) {
        find_addresses(i, items);
        for (int n = 0; !is_all_ok && n < items.count; ++n) {
            if (status_[n] != Status::ok) addresses_[n] = nullptr;
        }
        std::fill(addresses_ + items.count, addresses_ + padded, nullptr);
        mover(i).store(ports_[i].staged, addresses_, padded);
    }

    void run_items(bool is_attempt, const Selection& items) {
        const int pack = is_attempt ? task_.kernels.attempt_pack : task_.kernels.compute_pack;
        const int padded = (items.count + pack - 1) / pack * pack;
        const bool is_whole = items.list == nullptr && padded == items.count;
        const bool has_left_out = items.list == nullptr &&
                                  (may_leave_out_ || task_.arguments.has_preset_status) &&
                                  find_left_out(items.first, items.count);

        LaneBlock block{{}, {}, status_, padded, task_.parameters};
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            block.arrangements[i] = is_whole ? ports_[i].arrangement : Arrangement::staged;
            block.operands[i] = block.arrangements[i] == Arrangement::staged
                                    ? ports_[i].staged
                                    : address(i, items.first);
            if (block.arrangements[i] == Arrangement::staged && is_read(operands_[i].role))
                stage(i, items, padded);
        }
        if (takes_status_) {
            std::fill_n(status_, items.count, Status::ok);
            std::copy_n(left_out_, has_left_out ? items.count : 0, status_);
            std::fill(status_ + items.count, status_ + padded, Status::skipped);
        }

        const bool has_failure =
            (is_attempt ? task_.kernels.attempt : task_.kernels.compute)(block);
        const bool is_all_ok = !has_failure && !has_left_out;
        for (int n = 0; has_left_out && !takes_status_ && n < items.count; ++n) {
            if (left_out_[n] != Status::ok) status_[n] = left_out_[n];
        }
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            if (block.arrangements[i] == Arrangement::staged && is_stored(operands_[i].role) &&
                access(i).data != nullptr)
                unstage(i, items, padded, is_all_ok);
        }
        if (items.list == nullptr) {
            std::copy_n(status_, items.count, &status_of(items.first));
        } else {
            for (int n = 0; n < items.count; ++n) status_of(items[n]) = status_[n];
        }
        for (int n = 0; !is_all_ok && n < items.count; ++n) {
            if (status_[n] == Status::ok) continue;
            if (is_attempt && (!has_left_out || left_out_[n] == Status::ok)) {
                queue_[queued_++] = items[n];
            } else {
                fail(items[n], status_[n]);
            }
        }
    }

    void fail(std::size_t item, Status status) {
        add_to_counts(status, counts_);
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            if (is_blanked(operands_[i].role) && access(i).data != nullptr)
                mover(i).blank(address(i, item));
        }
    }

    void redo(int count) {
        queued_ -= count;
        run_items(false, {0, queue_ + queued_, count});
    }

    void total_sums() const {
        const std::size_t line = task_.kernels.line_bytes / sizeof(double);
        double* total = task_.sums;
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            if (operands_[i].role != Role::sum) continue;
            const auto* const partial = reinterpret_cast<const double*>(ports_[i].staged);
            for (std::size_t k = 0; k < lines(i); ++k)
                *total++ = std::accumulate(partial + k * line, partial + (k + 1) * line, 0.0);
        }
    }

    alignas(cache_line) std::byte staging_[max_staging_bytes];
    alignas(cache_line) Status status_[max_block];
    Status left_out_[max_block];
    void* addresses_[max_block];
    std::size_t queue_[2 * max_block];
    Port ports_[max_operands];

    const Task& task_;
    const std::vector<KernelOperand>& operands_;
    ItemCounts counts_;
    int block_ = 0;
    int queued_ = 0;
    bool is_streaming_ = false;
    bool has_sums_ = false;
    bool takes_status_ = false;
    bool may_leave_out_ = false;
};

}  // namespace

ItemCounts drive(const Task& task) {
    return is_single(task.binding.operands[0].type.scalar) ? Driver<float>(task).run()
                                                           : Driver<double>(task).run();
}

}  // namespace sprat::detail::cpu
