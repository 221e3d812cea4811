#pragma once

#include <sprat/pipeline/options.hpp>
#include <sprat/view.hpp>

namespace sprat::pipeline {

/// Copies the items [begin, end) of a host view to the same places in a slot's dense array, in the
/// way that suits its reader. `begin` is a multiple of 16.
void copy_items(const ArrayView& source, void* target, std::size_t begin, std::size_t end,
                Backend reader);

/// Orders all earlier `copy_items` of this thread before its later stores.
void finish_copies();

}  // namespace sprat::pipeline
