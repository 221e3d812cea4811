// How a back end has its frames copied in. Producers use it, from any thread.
#pragma once

#include "pipeline/slot_pool.hpp"

namespace sprat::detail::pipeline {

/// A copy goes past the CPU's caches if the back end reads it quicker that way.
enum class Caching { cached, bypassed };

/// A frame may start before all of it is copied, and then follows `FrameHeader::filled`.
class Intake {
public:
    /// A piece of small items has a multiple of this many, which is whole packs and whole blocks.
    static constexpr std::size_t small_items = 128;

    explicit Intake(Caching chosen = Caching::cached) : caching(chosen) {}
    virtual ~Intake() = default;

    /// How many of a frame's items must be there before it starts.
    virtual std::size_t head(std::size_t count, std::size_t /*item_bytes*/) const {
        return count > small_items ? 0 : count;
    }
    /// Called before a frame's first `announce`.
    virtual void begin(const Slot& /*slot*/, std::size_t /*count*/) const {}
    /// The items [first, end) of `count` are now in the slot too.
    virtual void announce(const Slot& /*slot*/, std::size_t /*count*/, std::size_t /*first*/,
                          std::size_t /*end*/) const {}

    const Caching caching;
};

}  // namespace sprat::detail::pipeline
