#include "pipeline/copy_in.hpp"

#include <atomic>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace sprat::pipeline {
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

template <class Scalar>
void pack(const ArrayView& source, Scalar* target, std::size_t begin, std::size_t end) {
    const Strides strides = source.strides;
    for (std::size_t item = begin; item < end; ++item) {
        const Scalar* const entries = static_cast<const Scalar*>(source.data) +
                                      static_cast<std::ptrdiff_t>(item) * strides.item;
        for (int row = 0; row < source.type.rows; ++row) {
            for (int col = 0; col < source.type.cols; ++col) {
                *target++ = entries[row * strides.row + col * strides.col];
            }
        }
    }
}

}  // namespace

void copy_items(const ArrayView& source, void* target, std::size_t begin, std::size_t end,
                Backend reader) {
    const std::size_t item_bytes = source.type.bytes();
    std::byte* const to = static_cast<std::byte*>(target) + begin * item_bytes;
    if (!source.is_dense()) {
        if (source.type.scalar == ScalarType::float32) {
            pack(source, reinterpret_cast<float*>(to), begin, end);
        } else {
            pack(source, reinterpret_cast<double*>(to), begin, end);
        }
        return;
    }
    const std::byte* const from = static_cast<const std::byte*>(source.data) + begin * item_bytes;
    if (reader == Backend::cuda) {
        copy_past_cache(to, from, (end - begin) * item_bytes);
    } else {
        std::memcpy(to, from, (end - begin) * item_bytes);
    }
}

void finish_copies() {
#if defined(__x86_64__)
    _mm_sfence();
#else
    std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

}  // namespace sprat::pipeline
