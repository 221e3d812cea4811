#include "pipeline/slot_pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <new>
#include <sprat/error.hpp>
#include <system_error>
#include <utility>

#include "kernels/arguments.hpp"

namespace sprat::pipeline {
namespace {

// No two arrays share a line of any cache, the GPU's included.
constexpr std::size_t alignment = 256;

std::size_t padded(std::size_t bytes) { return (bytes + alignment - 1) / alignment * alignment; }

std::size_t blocks(std::size_t items) {
    return (std::min(items, max_overlapped_items) + cuda::block_threads - 1) / cuda::block_threads;
}

std::size_t arrival_bytes(std::size_t capacity) {
    return blocks(capacity) * sizeof(cuda::BlockArrival);
}

std::size_t slot_bytes(const Operation& operation, std::size_t capacity) {
    std::size_t bytes = alignment + padded(arrival_bytes(capacity)) + padded(capacity);
    for (const Operand& operand : operation.operands)
        bytes += padded(capacity * operand.type.bytes());
    return bytes;
}

}  // namespace

void Slot::begin_filling(std::size_t count) const {
    filled->store(0, std::memory_order_relaxed);
    for (std::size_t block = 0; block < blocks(count); ++block) arrivals[block].word = 0;
}

void Slot::announce(std::size_t begin, std::size_t end) const {
    for (std::size_t block = blocks(begin); block < blocks(end); ++block) {
        __atomic_store_n(&arrivals[block].word, 1, __ATOMIC_RELEASE);
    }
    filled->store(static_cast<std::uint32_t>(end), std::memory_order_release);
}

KernelArguments Slot::arguments(const Operation& operation, std::size_t count) const {
    return make_arguments(operation, operands, {status, count, Memory::host});
}

Pages::Pages(std::size_t bytes) : size_(bytes) {
    const auto refuse = [&](const std::string& cause) {
        throw Error("cannot allocate " + std::to_string(bytes) +
                    " bytes for the pipeline's slots: " + cause);
    };
    // Linux may promise more than it has, and then kill the process for touching it.
    if (bytes / static_cast<std::size_t>(sysconf(_SC_PAGESIZE)) >
        static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) / 2) {
        refuse("that is more than half of this machine's memory");
    }
    void* const address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (address == MAP_FAILED) refuse(std::generic_category().message(errno));
    data_ = static_cast<std::byte*>(address);
}

Pages::~Pages() { munmap(data_, size_); }

SlotPool::SlotPool(const Operation& operation, std::size_t capacity, int depth)
    : capacity_(capacity),
      pages_(slot_bytes(operation, capacity) * static_cast<std::size_t>(depth)) {
    std::byte* next = pages_.data();
    const auto take = [&](std::size_t bytes) { return std::exchange(next, next + padded(bytes)); };
    for (int number = 0; number < depth; ++number) {
        Slot& slot = slots_.emplace_back();
        slot.number = number;
        slot.filled = new (take(sizeof *slot.filled)) std::atomic<std::uint32_t>(0);
        slot.arrivals = reinterpret_cast<cuda::BlockArrival*>(take(arrival_bytes(capacity)));
        slot.status = reinterpret_cast<Status*>(take(capacity));
        for (const Operand& operand : operation.operands) {
            slot.operands.push_back(ArrayView::dense(take(capacity * operand.type.bytes()),
                                                     capacity, operand.type, Memory::host));
        }
    }
}

}  // namespace sprat::pipeline
