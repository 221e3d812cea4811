// The catalogue, and the rules by which arrays become operands.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "kernels/array_rules.hpp"
#include "python/binding/arrays.hpp"

namespace sprat::python {
namespace {

template <class Item>
nb::list list_of(Span<const Item> items) {
    nb::list result;
    for (const Item& item : items) result.append(nb::cast(&item, nb::rv_policy::reference));
    return result;
}

}  // namespace

void bind_catalogue(nb::module_& module) {
    using detail::CatalogueEntry, detail::OperandSpec, detail::Option;
    bind_enumeration<Status>(module, "Status", nb::is_arithmetic(),
                             "The values in a `status` array.");
    bind_enumeration<ScalarType>(module, "ScalarType");
    bind_enumeration<Map::Kind>(module, "MapKind");
    nb::class_<OperandSpec>(module, "OperandSpec")
        .def_ro("name", &OperandSpec::name)
        .def_ro("dimensions", &OperandSpec::dimensions)
        .def_prop_ro("is_result", [](const OperandSpec& own) { return is_stored(own.role); })
        .def("item_rank", [](const OperandSpec& own, int dimensions, int a_dimensions) {
            return item_rank(own, dimensions, a_dimensions, true);
        });
    nb::class_<Option>(module, "Option")
        .def_ro("name", &Option::name)
        .def_ro("is_flag", &Option::is_flag)
        .def_ro("summary", &Option::summary);
    nb::class_<CatalogueEntry>(module, "Entry")
        .def_ro("name", &CatalogueEntry::name)
        .def_ro("summary", &CatalogueEntry::summary)
        .def_ro("takes_map", &CatalogueEntry::takes_map)
        .def_prop_ro("operands", [](const CatalogueEntry& own) { return list_of(own.operands); })
        .def_prop_ro("inputs", [](const CatalogueEntry& own) { return list_of(own.inputs); })
        .def_prop_ro("options", [](const CatalogueEntry& own) { return list_of(own.options); });
    module.def("catalogue", [] { return list_of(detail::catalogue_entries()); });
    module.def(
        "entry_named", [](const std::string& name) { return &detail::entry_named(name); },
        nb::rv_policy::reference);
    module.def("computed_type", &detail::computed_type);
    module.def("common_type", &detail::common_type);
}

}  // namespace sprat::python
