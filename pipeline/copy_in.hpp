// From the user's views into a slot.
#pragma once

#include <sprat/pipeline/runtime.hpp>

#include "pipeline/intake.hpp"

namespace sprat::detail::pipeline {

/// Whether the CPU can read all of a view.
bool is_on_host(const ArrayView& view);

Reply check_inputs(const Operation& operation, const FrameInputs& inputs);

/// Copies the items [begin, end) of checked inputs, and orders that before this thread's later
/// stores.
void copy_in(const Operation& operation, const FrameInputs& inputs, const Slot& slot,
             std::size_t begin, std::size_t end, Caching caching);

/// Copies the items [begin, end) of a host view to the same places in a dense array.
/// `begin` is a multiple of 16.
void copy_items(const ArrayView& source, void* target, std::size_t begin, std::size_t end,
                Caching caching);

/// Orders all earlier `copy_items` of this thread before its later stores.
void finish_copies();

}  // namespace sprat::detail::pipeline
