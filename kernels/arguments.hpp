#pragma once

#include <sprat/detail/implementation.hpp>

namespace sprat::detail {

/// Throws `Error` unless the views fit the operation and each other, and outputs are safe to write.
void check_arguments(const Operation& operation, Span<const ArrayView> views, Span<Status> status);

KernelArguments make_arguments(const Binding& binding, Span<const ArrayView> views,
                               Span<Status> status);

/// The doubles in all its sums.
int sum_scalars(const Operation& operation);

/// Such as "invert: operand 'a'", to begin a message.
std::string operand_label(const Operation& operation, const char* name);

}  // namespace sprat::detail
