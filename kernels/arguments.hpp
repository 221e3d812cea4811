#pragma once

#include <sprat/operation.hpp>

namespace sprat {

/// Throws `Error` unless the views fit the operation and each other, and outputs are safe to write.
void check_arguments(const Operation& operation, Span<const ArrayView> views, Span<Status> status);

KernelArguments make_arguments(const Operation& operation, const Binding& binding,
                               Span<const ArrayView> views, Span<Status> status);

/// Such as "invert: operand 'a'", to begin a message.
std::string operand_label(const Operation& operation, const char* name);

}  // namespace sprat
