// Whether views share any byte.
#pragma once

#include <array>
#include <sprat/view.hpp>

namespace sprat::detail {

/// The bytes that a view touches: pieces of `width` bytes at `begin + Σ iₖ·strideₖ`.
class Footprint {
public:
    struct Axis {
        /// The magnitude of the step, in bytes.
        std::intptr_t stride = 0;
        /// The largest index.
        std::intptr_t last = 0;
    };

    Footprint() = default;
    explicit Footprint(const ArrayView& view);
    template <class Item>
    explicit Footprint(Span<Item> items)
        : begin_(reinterpret_cast<std::intptr_t>(items.data())),
          width_(static_cast<std::intptr_t>(items.size() * sizeof(Item))),
          end_(begin_ + width_) {}

    /// True too where its axes interleave without touching.
    bool overlaps_itself() const;

    /// True too in the rare case that the strides are too tangled to tell quickly.
    friend bool overlap(const Footprint& a, const Footprint& b) {
        return a.width_ > 0 && b.width_ > 0 && a.begin_ < b.end_ && b.begin_ < a.end_ &&
               a.touches(b);
    }

private:
    bool touches(const Footprint& other) const;

    std::intptr_t begin_ = 0;
    std::intptr_t width_ = 0;
    std::intptr_t end_ = 0;
    std::array<Axis, 3> axes_;
};

}  // namespace sprat::detail
