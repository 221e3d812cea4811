// Copies between a host view of any layout and dense items.
#pragma once

#include <sprat/view.hpp>

namespace sprat::detail::pipeline {

/// Reads the items from `first` on. A gathered item with a bad index is left as it was.
void pack(const ArrayView& view, std::size_t first, std::size_t count, void* dense);

/// Writes the items from `first` on, of a view that is not gathered.
void unpack(const void* dense, const ArrayView& view, std::size_t first, std::size_t count);

}  // namespace sprat::detail::pipeline
