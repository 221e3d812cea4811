#pragma once

#include <sprat/batch.hpp>

namespace sprat::detail::cpu {

inline constexpr int max_threads = 1024;

/// Throws `Error` for a thread count out of range or an instruction set that this processor lacks.
void check_settings(const Cpu& where);

/// Computes the items [begin, end) of checked arguments. Sums are over that range alone.
ItemCounts run(const Cpu& where, const Operation& operation, const KernelArguments& arguments,
               const void* parameters, std::size_t begin, std::size_t end);

}  // namespace sprat::detail::cpu
