#include "pipeline/slot_pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <sprat/error.hpp>
#include <system_error>
#include <utility>

namespace sprat::pipeline {

std::size_t slot_bytes(const Operation& operation, std::size_t capacity) {
    Carver measure;
    carve_slot(measure, operation, capacity, 0);
    return measure.used();
}

Slot carve_slot(Carver& memory, const Operation& operation, std::size_t capacity, int number) {
    Slot slot;
    slot.number = number;
    slot.header = memory.take<FrameHeader>(1);
    slot.parameters = memory.take(operation.parameters.size());
    slot.arrivals =
        memory.take<cuda::BlockArrival>(std::min<std::size_t>(capacity, cuda::max_awaited_blocks));
    slot.status = memory.take<Status>(capacity);
    if (operation.has(Role::indexed)) slot.indices = memory.take<std::int32_t>(capacity);
    for (const Operand& operand : operation.operands) {
        const std::size_t count = stays(operand.role)         ? 0
                                  : operand.role == Role::sum ? 1
                                                              : capacity;
        slot.operands.push_back(ArrayView::dense(memory.take(count * operand.type.bytes()), count,
                                                 operand.type, Memory::host));
    }
    return slot;
}

void Slot::begin_filling(const Blocks& frame) const {
    header->filled.store(0, std::memory_order_relaxed);
    for (std::size_t i = 0; i < std::min<std::size_t>(frame.count(), cuda::max_awaited_blocks); ++i)
        arrivals[i].word = 0;
}

void Slot::announce(const Blocks& frame, std::size_t begin, std::size_t end) const {
    const std::size_t whole = end == frame.items ? frame.count() : end / frame.items_each;
    for (std::size_t block = begin / frame.items_each; block < whole; ++block) {
        if (const std::size_t from_end = frame.count() - 1 - block;
            from_end < cuda::max_awaited_blocks)
            __atomic_store_n(&arrivals[from_end].word, 1, __ATOMIC_RELEASE);
    }
    header->filled.store(static_cast<std::uint32_t>(end), std::memory_order_release);
}

void Slot::mark(std::size_t item, std::size_t count, Status why) const {
    if (!std::exchange(header->has_marks, true)) std::fill_n(status, count, Status::ok);
    status[item] = std::max(status[item], why);
}

Pages::Pages(std::size_t bytes) : size_(std::max<std::size_t>(bytes, 1)) {
    const auto refuse = [&](const std::string& cause) {
        throw Error("cannot allocate " + std::to_string(bytes) +
                    " bytes for the pipeline's buffers: " + cause);
    };
    // Linux may promise more than it has, and then kill the process for touching it.
    if (bytes / static_cast<std::size_t>(sysconf(_SC_PAGESIZE)) >
        static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) / 2) {
        refuse("that is more than half of this machine's memory");
    }
    void* const address = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (address == MAP_FAILED) refuse(std::generic_category().message(errno));
    data_ = static_cast<std::byte*>(address);
}

Pages::~Pages() { munmap(data_, size_); }

SlotPool::SlotPool(const Operation& operation, std::size_t capacity, int depth)
    : capacity_(capacity),
      pages_(slot_bytes(operation, capacity) * static_cast<std::size_t>(depth)) {
    Carver memory(pages_.data());
    for (int number = 0; number < depth; ++number) {
        const Slot& slot = slots_.emplace_back(carve_slot(memory, operation, capacity, number));
        new (slot.header) FrameHeader;
        std::copy(operation.parameters.begin(), operation.parameters.end(), slot.parameters);
    }
}

}  // namespace sprat::pipeline
