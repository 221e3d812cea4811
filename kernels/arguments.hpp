#pragma once

#include <sprat/operation.hpp>

namespace sprat {

/// Throws `Error` unless the views fit the operation and each other, and outputs are safe to write.
void check_arguments(const Operation& operation, Span<const ArrayView> views, Span<Status> status);

KernelArguments make_arguments(const Operation& operation, const Binding& binding,
                               Span<const ArrayView> views, Span<Status> status);

/// The call's parameters, or else the operation's. Throws `Error` if there are none.
const void* parameters_for(const Operation& operation, const void* given);

/// Such as "invert: operand 'a'", to begin a message.
std::string operand_label(const Operation& operation, const char* name);

}  // namespace sprat
