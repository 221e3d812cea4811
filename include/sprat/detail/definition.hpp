// How a built-in operation is defined. docs/architecture.md shows how to add one.
//
// A definition is a struct in `catalogue`, whatever the type and the sizes. It derives from
// `Defined`, and has:
//
//   name, summary     for Python and the program
//   operands          an `OperandSpec` for each; those that are read come first
//   compute           one item over a lane type, given the parameters and the operands
//   attempt           a quicker method, where `has_attempt` says so
#pragma once

#include <sprat/signature.hpp>
#include <sprat/span.hpp>

namespace sprat {

template <class Item>
class View;

namespace batch {
template <class Where, class Op, class... Arguments>
auto apply(Where where, const Op& op, Arguments&&... arguments);
}

namespace detail {

/// What an operation makes of a square input.
struct Structure {
    /// Whether a kernel for larger matrices pads it with an identity, and not with zeros.
    bool has_unit_padding = false;
    /// Whether it reads the lower triangle alone.
    bool is_hermitian = false;
};
inline constexpr Structure regular{true, false};
inline constexpr Structure hermitian{false, true};
inline constexpr Structure definite{true, true};

/// The type of an operand's entries, at the precision of the first operand's.
enum class Entries : std::uint8_t { alike, real, complex };

/// The values of the letters in an `OperandSpec`.
struct Sizes {
    int n;
    int m = n;
    int c = n;
};

struct OperandSpec {
    const char* name;
    /// A letter for each: none for a number, one for a vector and two for a matrix. The inputs fix
    /// `m`, `n` and `c`, which is the columns of B. `k` is the smaller of `m` and `n`.
    const char* dimensions;
    Role role;
    Structure structure;
    Entries entries;

    constexpr int rank() const { return dimensions[0] == 0 ? 0 : dimensions[1] == 0 ? 1 : 2; }
    constexpr char letter(int axis) const { return axis < rank() ? dimensions[axis] : '1'; }
    constexpr int length(int axis, Sizes sizes) const {
        switch (letter(axis)) {
            case 'n': return sizes.n;
            case 'm': return sizes.m;
            case 'c': return sizes.c;
            case 'k': return sizes.m < sizes.n ? sizes.m : sizes.n;
            default: return 1;
        }
    }
    constexpr bool is_complex(bool is_first_complex) const {
        return entries == Entries::alike ? is_first_complex : entries == Entries::complex;
    }
};

constexpr OperandSpec input(const char* name, const char* dimensions, Structure structure = {}) {
    return {name, dimensions, Role::input, structure, Entries::alike};
}
constexpr OperandSpec state(const char* name, const char* dimensions, Structure structure = {}) {
    return {name, dimensions, Role::state, structure, Entries::alike};
}
constexpr OperandSpec output(const char* name, const char* dimensions,
                             Entries entries = Entries::alike) {
    return {name, dimensions, Role::output, {}, entries};
}

/// The size of an operation's first operand. The library compiles a few sizes and pads the others,
/// so a kernel learns here how much of its matrix is the user's.
struct Extent {
    int rows;
    int cols;
};

struct NoSetting {};

/// All that a built-in operation's object holds.
template <class Setting>
struct Parameters {
    Extent extent;
    /// Always straight after the extent.
    Setting setting;
};

/// A part of a setting that Python and the program offer by name.
struct Option {
    const char* name;
    /// If not, it is a number.
    bool is_flag;
    const char* summary;
    void (*set)(void* setting, double value);
};

/// Specialised for each setting that has options, or that can be invalid.
template <class Setting>
struct SettingRules {
    static constexpr std::array<Option, 0> options{};
    /// What is wrong with it for such matrices, or null.
    template <class Own>
    static const char* flaw(const Own& /*setting*/, int /*rows*/, bool /*is_single*/) {
        return nullptr;
    }
};

/// `Routine` is a member of one of the `families`. A definition may replace the defaults here.
template <auto Routine, class TheSetting = NoSetting>
struct Defined {
    using Family = decltype(Routine);
    using Setting = TheSetting;
    using Given = Parameters<Setting>;
    static constexpr Family routine = Routine;
    static constexpr bool is_in_library = true;
    static constexpr bool takes_complex = true;
    static constexpr int largest_size = max_size;
    /// An operation whose kernels also serve, with some outputs cropped or dropped. Each operand is
    /// then the one at `places` among that operation's.
    using Superset = void;
    static constexpr int places[max_operands]{0, 1, 2, 3, 4, 5, 6, 7};
    template <class Element, int N>
    static constexpr bool has_attempt = false;
};

/// An operation object: a definition at one type and size.
template <class TheDefinition, class Element, int N, int M = N, int C = 1>
struct Builtin {
    using Definition = TheDefinition;
    using Setting = typename Definition::Setting;
    using Entry = Element;
    /// Tells the operation itself from a user's that derives from it.
    using Original = Builtin;
    static constexpr Sizes sizes{N, M, C};
    static constexpr bool has_attempt = Definition::template has_attempt<Element, N>;
    static_assert(Definition::takes_complex || !math::is_complex<Element>,
                  "this operation is for real matrices");

    template <std::size_t I>
    using ItemAt =
        Matrix<std::conditional_t<Definition::operands[I].is_complex(math::is_complex<Element>),
                                  Complex<math::RealOf<Element>>, math::RealOf<Element>>,
               Definition::operands[I].length(0, {N, M, C}),
               Definition::operands[I].length(1, {N, M, C})>;
    template <std::size_t... I>
    static sprat::Signature<Declared<Definition::operands[I].role, ItemAt<I>>...> signature_of(
        std::index_sequence<I...>);
    using Signature =
        decltype(signature_of(std::make_index_sequence<std::size(Definition::operands)>{}));

    Parameters<Setting> parameters;

    SPRAT_INLINE Builtin() : Builtin(Setting{}) {}
    SPRAT_INLINE explicit Builtin(const Setting& setting)
        : parameters{{ItemAt<0>::rows, ItemAt<0>::cols}, setting} {}

    template <class... Operands>
    SPRAT_INLINE auto attempt(Operands&&... operands) const {
        return Definition::attempt(parameters, operands...);
    }
    template <class... Operands>
    SPRAT_INLINE auto operator()(Operands&&... operands) const {
        return Definition::compute(parameters, operands...);
    }
};

/// Stores a result and passes on its status.
template <class T, int Rows, int Cols>
SPRAT_INLINE math::StatusOf<T> store(const Solution<T, Rows, Cols>& result,
                                     Matrix<T, Rows, Cols>& x) {
    x = result.x;
    return result.status;
}

template <class... Items>
struct List {};

template <class... Lists>
struct Join {
    using Result = List<>;
};
template <class... A>
struct Join<List<A...>> {
    using Result = List<A...>;
};
template <class... A, class... B, class... Rest>
struct Join<List<A...>, List<B...>, Rest...> : Join<List<A..., B...>, Rest...> {};

template <class... Lists>
using Joined = typename Join<Lists...>::Result;

}  // namespace detail
}  // namespace sprat
