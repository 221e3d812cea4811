// The catalogue at run time. It names no kernel, so using it links none.
#pragma once

#include <sprat/detail/implementation.hpp>

namespace sprat::detail {

/// A definition without its types.
struct CatalogueEntry {
    const char* name;
    const char* summary;
    Span<const OperandSpec> operands;
    /// The first of those, which the operation reads.
    Span<const OperandSpec> inputs;
    bool takes_complex;
    int largest_size;
    int routine;
    /// The catalogue's number for it, and for its superset or else itself.
    int number;
    int superset;
    const int* places;

    bool takes_map;
    Span<const Option> options;
    /// An object's bytes, with the default setting.
    std::vector<std::byte> (*parameters_for)(Extent extent);
    const char* (*flaw)(const void* setting, int rows, bool is_single);

    bool has_state() const { return operands[0].role == Role::state; }
    bool takes(ScalarType scalar, Sizes sizes) const;
    /// With these values for the letters, and this type for the inputs.
    std::vector<Operand> operands_for(ScalarType scalar, Sizes sizes) const;
};

Span<const CatalogueEntry> catalogue_entries();
/// Throws `Error`, listing the names, for an unknown one.
const CatalogueEntry& entry_named(std::string_view name);

/// For the operation of this number. Calling it links every kernel.
const FamilyKernels& kernels_for(ScalarType scalar, int number);

/// Throws `Error`, saying what the operation takes instead of these inputs.
[[noreturn]] void refuse_inputs(const CatalogueEntry& entry, const std::vector<ItemType>& inputs);

}  // namespace sprat::detail
