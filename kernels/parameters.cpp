#include "kernels/parameters.hpp"

#include <sprat/error.hpp>
#include <sprat/math/eigh_map.hpp>

#include "kernels/catalogue.hpp"

namespace sprat {
namespace detail {
namespace {

/// `change` gets the address of the setting, and returns whether the operation takes it.
template <class Change>
void change_setting(Operation& operation, std::string_view what, Change change) {
    const Implementation& own = implementation_of(operation);
    std::vector<std::byte> bytes = own.parameters;
    if (own.entry == nullptr || !change(*own.entry, bytes.data() + sizeof(Extent)))
        throw Error(std::string(operation.name) + " takes no " + std::string(what));
    operation = with_parameters(operation, bytes.data(), bytes.size());
}

}  // namespace

const char* flaw_of(const Operation& operation, const void* parameters) {
    const CatalogueEntry* const entry = implementation_of(operation).entry;
    if (entry == nullptr) return nullptr;
    const ItemType& type = operation.operands[0].type;
    const auto* const extent = static_cast<const Extent*>(parameters);
    if (extent->rows != type.rows || extent->cols != type.cols)
        return "the parameters are those of another size";
    return entry->flaw(extent + 1, type.rows, is_single(type.scalar));
}

const void* parameters_for(const Operation& operation, const void* given) {
    const std::vector<std::byte>& own = implementation_of(operation).parameters;
    if (given == nullptr && own.empty())
        throw Error("the operation has no parameters; get it from operation_of(op)");
    if (given == nullptr) return own.data();
    if (const char* const flaw = flaw_of(operation, given))
        throw Error(std::string(operation.name) + ": " + flaw);
    return given;
}

Operation with_parameters(const Operation& operation, const void* parameters, std::size_t bytes) {
    const auto* const first = static_cast<const std::byte*>(parameters_for(operation, parameters));
    Implementation changed = implementation_of(operation);
    changed.parameters.assign(first, first + bytes);
    return {operation.name, operation.operands, std::move(changed)};
}

}  // namespace detail

void set_map(Operation& operation, const Map& map) {
    detail::change_setting(operation, "map",
                           [&](const detail::CatalogueEntry& entry, void* setting) {
                               if (entry.takes_map) *static_cast<Map*>(setting) = map;
                               return entry.takes_map;
                           });
}

void set_option(Operation& operation, std::string_view name, double value) {
    detail::change_setting(operation, name,
                           [&](const detail::CatalogueEntry& entry, void* setting) {
                               for (const detail::Option& option : entry.options) {
                                   if (option.name == name) return option.set(setting, value), true;
                               }
                               return false;
                           });
}

}  // namespace sprat
