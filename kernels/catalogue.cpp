#include "kernels/catalogue.hpp"

#include <algorithm>
#include <cstring>
#include <sprat/error.hpp>
#include <sprat/ops/catalogue.hpp>

namespace sprat {
namespace detail {
namespace {

template <class Definition, class Setting = typename Definition::Setting>
constexpr CatalogueEntry entry_of() {
    using Rules = SettingRules<Setting>;
    using Superset = std::conditional_t<std::is_void_v<typename Definition::Superset>, Definition,
                                        typename Definition::Superset>;
    static_assert(offsetof(Parameters<Setting>, setting) == sizeof(Extent));
    std::size_t inputs = 0;
    for (const OperandSpec& operand : Definition::operands) inputs += is_read(operand.role) ? 1 : 0;
    return {Definition::name,
            Definition::summary,
            {Definition::operands, std::size(Definition::operands), Memory::host},
            {Definition::operands, inputs, Memory::host},
            Definition::takes_complex,
            Definition::largest_size,
            static_cast<int>(Definition::routine),
            catalogue::number_of<Definition>,
            catalogue::number_of<Superset>,
            Definition::places,
            std::is_same_v<Setting, Map>,
            {Rules::options.data(), Rules::options.size(), Memory::host},
            [](Extent extent) {
                const Parameters<Setting> object{extent, {}};
                std::vector<std::byte> bytes(sizeof object);
                std::memcpy(bytes.data(), &object, sizeof object);
                return bytes;
            },
            [](const void* setting, int rows, bool is_single) {
                return Rules::flaw(*static_cast<const Setting*>(setting), rows, is_single);
            }};
}

template <class... Definitions>
constexpr std::array<CatalogueEntry, sizeof...(Definitions)> entries_of(
    List<Definitions...> /*unused*/) {
    return {entry_of<Definitions>()...};
}

constexpr auto all_entries = entries_of(catalogue::All{});

template <class Items, class Format>
std::string joined(const Items& items, const char* separator, Format format) {
    std::string text;
    for (const auto& item : items)
        text += (text.empty() ? "" : separator) + std::string(format(item));
    return text;
}

}  // namespace

bool CatalogueEntry::takes(ScalarType scalar, Sizes sizes) const {
    const auto fits = [&](const OperandSpec& operand) {
        const auto [least, most] =
            std::minmax({operand.length(0, sizes), operand.length(1, sizes)});
        return least >= 1 && most <= largest_size;
    };
    return (takes_complex || !is_complex(scalar)) &&
           std::all_of(inputs.begin(), inputs.end(), fits);
}

std::vector<Operand> CatalogueEntry::operands_for(ScalarType scalar, Sizes sizes) const {
    std::vector<Operand> result;
    for (const OperandSpec& operand : operands) {
        const ScalarType own =
            scalar_type(is_single(scalar), operand.is_complex(is_complex(scalar)));
        result.push_back({operand.name,
                          operand.role,
                          {own, operand.length(0, sizes), operand.length(1, sizes)},
                          operand.rank()});
    }
    return result;
}

Span<const CatalogueEntry> catalogue_entries() { return all_entries; }

const CatalogueEntry& entry_named(std::string_view name) {
    for (const CatalogueEntry& entry : all_entries) {
        if (entry.name == name) return entry;
    }
    throw Error("no operation is called '" + std::string(name) + "'; there are " +
                joined(operation_names(), ", ", [](std::string_view each) { return each; }));
}

void refuse_inputs(const CatalogueEntry& entry, const std::vector<ItemType>& inputs) {
    const auto with_letters = [](const OperandSpec& operand) {
        return std::string(operand.name) + " (" + operand.letter(0) + "x" + operand.letter(1) + ")";
    };
    throw Error(std::string(entry.name) + " cannot take " +
                joined(inputs, " with ", [](const ItemType& type) { return to_string(type); }) +
                "; it takes " + joined(entry.inputs, " with ", with_letters) + " in sizes 1 to " +
                std::to_string(entry.largest_size) + ", as float32, float64" +
                (entry.takes_complex ? ", complex64, complex128" : ""));
}

}  // namespace detail

std::vector<std::string_view> operation_names() {
    std::vector<std::string_view> names;
    names.reserve(std::size(detail::all_entries));
    for (const detail::CatalogueEntry& entry : detail::all_entries) names.emplace_back(entry.name);
    return names;
}

}  // namespace sprat
