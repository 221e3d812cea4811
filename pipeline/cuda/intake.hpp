// The GPU starts on a frame while its last items are still being copied. Each of those blocks waits
// for a flag that follows its own inputs.
#pragma once

#include <algorithm>

#include "kernels/cuda/launch.hpp"
#include "pipeline/intake.hpp"

namespace sprat::detail::pipeline {

class CudaIntake final : public Intake {
public:
    CudaIntake(const Operation& operation, const SlotPool& pool)
        : Intake(Caching::bypassed),
          block_items_(cuda::Grid(operation, 1).block_items),
          // A block that gives up waiting makes the frame run again, which must be harmless.
          may_start_early_(implementation_of(operation).gpu.columns == 1),
          flags_each_(awaited_blocks(pool.capacity())),
          flags_(pool.slots().size() * flags_each_ * sizeof(cuda::BlockArrival)) {}

    std::size_t head(std::size_t count, std::size_t item_bytes) const override {
        // More would keep the GPU waiting for too long.
        constexpr std::size_t max_late_bytes = 1536 << 10;
        if (!may_start_early_ || count <= block_items_) return count;
        return count - std::min({count, max_late_bytes / item_bytes,
                                 (cuda::max_awaited_blocks - 1) * block_items_});
    }

    void begin(const Slot& slot, std::size_t count) const override {
        for (std::size_t i = 0; i < awaited_blocks(count); ++i) flags(slot)[i].word = 0;
    }

    void announce(const Slot& slot, std::size_t count, std::size_t first,
                  std::size_t end) const override {
        const std::size_t whole = end == count ? blocks(count) : end / block_items_;
        for (std::size_t block = first / block_items_; block < whole; ++block) {
            if (const std::size_t from_end = blocks(count) - 1 - block;
                from_end < cuda::max_awaited_blocks)
                __atomic_store_n(&flags(slot)[from_end].word, 1, __ATOMIC_RELEASE);
        }
    }

    cuda::BlockArrival* flags(const Slot& slot) const {
        return reinterpret_cast<cuda::BlockArrival*>(flags_.data()) + slot.number * flags_each_;
    }
    const Pages& pages() const { return flags_; }
    std::size_t block_items() const { return block_items_; }

private:
    std::size_t blocks(std::size_t count) const {
        return (count + block_items_ - 1) / block_items_;
    }
    std::size_t awaited_blocks(std::size_t count) const {
        return std::min<std::size_t>(blocks(count), cuda::max_awaited_blocks);
    }

    std::size_t block_items_;
    bool may_start_early_;
    std::size_t flags_each_;
    Pages flags_;
};

}  // namespace sprat::detail::pipeline
