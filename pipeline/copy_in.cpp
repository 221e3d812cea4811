#include "pipeline/copy_in.hpp"

#include <atomic>
#include <cstring>

#include "kernels/parameters.hpp"
#include "pipeline/repack.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace sprat::detail::pipeline {
namespace {

/// The GPU reads lines that are dirty in a CPU cache at half speed, so bypass the cache.
void copy_past_cache(std::byte* target, const std::byte* source, std::size_t bytes) {
    std::size_t done = 0;
#if defined(__x86_64__)
    constexpr std::size_t line = 64;
    for (; done + line <= bytes; done += line) {
        const auto* const from = reinterpret_cast<const __m128i*>(source + done);
        auto* const to = reinterpret_cast<__m128i*>(target + done);
        for (std::size_t i = 0; i < line / sizeof *to; ++i) {
            _mm_stream_si128(to + i, _mm_loadu_si128(from + i));
        }
    }
#endif
    std::memcpy(target + done, source + done, bytes - done);
}

void leave_out_unmatched(const ArrayView& view, const Slot& slot) {
    for (std::size_t item = 0; item < view.count(); ++item) {
        if (const std::ptrdiff_t index = view.indices[item];
            static_cast<std::size_t>(index) >= view.extent)
            slot.leave_out(item, view.count(), index);
    }
}

}  // namespace

bool is_on_host(const ArrayView& view) {
    return view.memory == Memory::host && view.indices.memory() == Memory::host &&
           (view.extent == 0 || view.data != nullptr) &&
           (view.indices.empty() || view.indices.data() != nullptr);
}

Reply check_inputs(const Operation& operation, const FrameInputs& inputs) {
    if (inputs.parameters != nullptr && flaw_of(operation, inputs.parameters) != nullptr)
        return Reply::bad_parameters;
    const ArrayView* view = inputs.views.begin();
    for (const Operand& operand : operation.operands) {
        if (operand.role != Role::input) continue;
        if (view == inputs.views.end() || view->type != operand.type) return Reply::shape_mismatch;
        if (view->count() != inputs.count) return Reply::count_mismatch;
        if (!is_on_host(*view++)) return Reply::not_host_memory;
    }
    if (view != inputs.views.end()) return Reply::shape_mismatch;
    if (inputs.indices.size() != (operation.has(Role::indexed) ? inputs.count : 0))
        return Reply::count_mismatch;
    return is_on_host(gather({}, inputs.indices)) ? Reply::ok : Reply::not_host_memory;
}

void copy_in(const Operation& operation, const FrameInputs& inputs, const Slot& slot,
             std::size_t begin, std::size_t end, Caching caching) {
    const ArrayView* view = inputs.views.begin();
    for (std::size_t i = 0; i < slot.operands.size(); ++i) {
        if (operation.operands[i].role != Role::input) continue;
        if (view->is_gathered) leave_out_unmatched(*view, slot);
        copy_items(*view++, slot.operands[i].data, begin, end, caching);
    }
    if (slot.indices != nullptr) {
        static_assert(sizeof(float) == sizeof(std::int32_t));
        const ItemType same_size{ScalarType::float32, 1, 1};
        copy_items(ArrayView::dense(inputs.indices.data(), inputs.count, same_size, Memory::host),
                   slot.indices, begin, end, caching);
    }
    finish_copies();
}

void copy_items(const ArrayView& source, void* target, std::size_t begin, std::size_t end,
                Caching caching) {
    if (begin == end) return;
    const std::size_t item_bytes = source.type.bytes();
    const auto copy = [&](std::size_t first, const std::byte* items, std::size_t count) {
        std::byte* const to = static_cast<std::byte*>(target) + first * item_bytes;
        if (caching == Caching::bypassed) return copy_past_cache(to, items, count * item_bytes);
        std::memcpy(to, items, count * item_bytes);
    };
    if (source.is_dense())
        return copy(begin, static_cast<const std::byte*>(source.data) + begin * item_bytes,
                    end - begin);

    // Items are packed in the cache and then streamed past it.
    alignas(64) std::array<std::byte, 16 << 10> buffer;
    const std::size_t step = buffer.size() / item_bytes / 16 * 16;
    if (caching == Caching::cached || step == 0 || source.is_gathered) {
        return pack(source, begin, end - begin,
                    static_cast<std::byte*>(target) + begin * item_bytes);
    }
    for (std::size_t first = begin; first < end; first += step) {
        const std::size_t count = std::min(step, end - first);
        if (first == begin || source.item_step != 0) pack(source, first, count, buffer.data());
        copy(first, buffer.data(), count);
    }
}

void finish_copies() {
#if defined(__x86_64__)
    _mm_sfence();
#else
    std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

}  // namespace sprat::detail::pipeline
