// Finds a built-in operation by its name. This file alone refers to every kernel.
#include <sprat/error.hpp>

#include "kernels/catalogue.hpp"
#include "kernels/compiled.hpp"

namespace sprat {
namespace detail {
namespace {

template <class T, class... Definitions>
const FamilyKernels* kernels_if(ScalarType scalar, int number, List<Definitions...> /*unused*/) {
    constexpr std::array all{family_kernels<typename Definitions::Family, T>...};
    return scalar == item_type_of<Matrix<T, 1>>().scalar ? &all.at(number)() : nullptr;
}

template <class... Types>
const FamilyKernels& kernels_among(ScalarType scalar, int number) {
    for (const FamilyKernels* kernels : {kernels_if<Types>(scalar, number, catalogue::All{})...}) {
        if (kernels != nullptr) return *kernels;
    }
    throw Error(std::string("this build of Sprat leaves out ") + to_string(scalar));
}

Operation find(const CatalogueEntry& entry, const std::vector<ItemType>& inputs) {
    if (inputs.size() != entry.inputs.size()) refuse_inputs(entry, inputs);
    Sizes sizes{1};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        for (const int axis : {0, 1}) {
            const char letter = entry.inputs[i].letter(axis);
            const int length = axis == 0 ? inputs[i].rows : inputs[i].cols;
            if (letter != '1')
                (letter == 'n' ? sizes.n : letter == 'm' ? sizes.m : sizes.c) = length;
        }
    }
    const ScalarType scalar = inputs[0].scalar;
    const std::vector<Operand> operands = entry.operands_for(scalar, sizes);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (operands[i].type != inputs[i]) refuse_inputs(entry, inputs);
    }
    return builtin_operation(entry.number, kernels_for(scalar, entry.number), scalar, sizes);
}

}  // namespace

const FamilyKernels& kernels_for(ScalarType scalar, int number) {
    return kernels_among<SPRAT_TYPES>(scalar, number);
}

}  // namespace detail

Operation find_operation(std::string_view name, const std::vector<ItemType>& inputs) {
    return detail::find(detail::entry_named(name), inputs);
}

}  // namespace sprat
