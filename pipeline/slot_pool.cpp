#include "pipeline/slot_pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <sprat/error.hpp>
#include <system_error>
#include <utility>

namespace sprat::detail::pipeline {

std::size_t slot_bytes(const Operation& operation, std::size_t capacity) {
    ArrayPlacer measure;
    place_slot(measure, operation, capacity, 0);
    return measure.used();
}

Slot place_slot(ArrayPlacer& memory, const Operation& operation, std::size_t capacity, int number) {
    Slot slot;
    slot.number = number;
    slot.header = memory.take<FrameHeader>(1);
    slot.parameters = memory.take(implementation_of(operation).parameters.size());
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

void Slot::leave_out(std::size_t item, std::size_t count, std::ptrdiff_t index) const {
    if (!std::exchange(header->has_preset_status, true)) std::fill_n(status, count, Status::ok);
    status[item] = left_out(status[item], index);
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
    ArrayPlacer memory(pages_.data());
    for (int number = 0; number < depth; ++number) {
        const Slot& slot = slots_.emplace_back(place_slot(memory, operation, capacity, number));
        new (slot.header) FrameHeader;
        const std::vector<std::byte>& parameters = implementation_of(operation).parameters;
        std::copy(parameters.begin(), parameters.end(), slot.parameters);
    }
}

}  // namespace sprat::detail::pipeline
