#pragma once

#include <atomic>
#include <sprat/cuda/signals.hpp>
#include <sprat/operation.hpp>

namespace sprat::pipeline {

/// The largest frame that may be launched while it is still being filled.
inline constexpr std::size_t max_overlapped_items = 16384;

/// The memory of one frame.
struct Slot {
    int number = 0;
    std::vector<ArrayView> operands;  ///< Dense, and as long as the capacity.
    Status* status = nullptr;
    /// How many items hold their inputs. A frame may be launched while this still grows.
    std::atomic<std::uint32_t>* filled = nullptr;
    /// The same for the GPU, block by block.
    cuda::BlockArrival* arrivals = nullptr;

    void begin_filling(std::size_t count) const;
    /// Tells the back end that the items [begin, end) now hold their inputs too.
    void announce(std::size_t begin, std::size_t end) const;

    bool has_inputs(std::size_t count) const {
        return filled->load(std::memory_order_acquire) >= count;
    }
    KernelArguments arguments(const Operation& operation, std::size_t count) const;
};

/// Whole pages of zeros, resident from the start.
class Pages {
public:
    /// Throws `Error` if the memory is not to be had.
    explicit Pages(std::size_t bytes);
    ~Pages();
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    std::byte* data() const { return data_; }
    std::size_t size() const { return size_; }

private:
    std::byte* data_;
    std::size_t size_;
};

class SlotPool {
public:
    SlotPool(const Operation& operation, std::size_t capacity, int depth);

    const Slot& operator[](int number) const { return slots_[static_cast<std::size_t>(number)]; }
    const std::vector<Slot>& slots() const { return slots_; }
    const Pages& pages() const { return pages_; }
    std::size_t capacity() const { return capacity_; }

private:
    std::size_t capacity_;
    Pages pages_;
    std::vector<Slot> slots_;
};

}  // namespace sprat::pipeline
