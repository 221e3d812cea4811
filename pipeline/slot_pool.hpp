#pragma once

#include <atomic>
#include <sprat/detail/implementation.hpp>

namespace sprat::detail::pipeline {

struct FrameHeader {
    /// How many items hold their inputs. A frame may be launched while this still grows.
    std::atomic<std::uint32_t> filled{0};
    /// Whether the statuses come in already set, to `ok` or to the reason for leaving an item out.
    bool has_preset_status = false;
};

/// The memory of one frame.
struct Slot {
    int number = 0;
    FrameHeader* header = nullptr;
    /// Dense, and as long as the capacity. A sum has one item, and an operand that stays has none.
    std::vector<ArrayView> operands;
    Status* status = nullptr;
    std::int32_t* indices = nullptr;
    std::byte* parameters = nullptr;

    bool has_inputs(std::size_t count) const {
        return header->filled.load(std::memory_order_acquire) >= count;
    }
    /// Leaves out one of a frame's `count` items, for which an operand lacks this index.
    void leave_out(std::size_t item, std::size_t count, std::ptrdiff_t index = -1) const;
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

/// Lays arrays out one after another, so that no two share a line of any cache, the GPU's included.
/// Without a base, it only measures.
class ArrayPlacer {
public:
    explicit ArrayPlacer(std::byte* base = nullptr) : base_(base) {}

    template <class T = std::byte>
    T* take(std::size_t count) {
        constexpr std::size_t alignment = 256;
        const std::size_t offset = used_;
        used_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
        return base_ == nullptr ? nullptr : reinterpret_cast<T*>(base_ + offset);
    }
    std::size_t used() const { return used_; }

private:
    std::byte* base_;
    std::size_t used_ = 0;
};

std::size_t slot_bytes(const Operation& operation, std::size_t capacity);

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

/// One slot's arrays. Another address for the same memory gives the same slot as seen from there.
Slot place_slot(ArrayPlacer& memory, const Operation& operation, std::size_t capacity, int number);

}  // namespace sprat::detail::pipeline
