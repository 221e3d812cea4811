// How an operation declares its operands.
//
// An operation is a trivially copyable function object with a `Signature`; its data members are its
// parameters. Its call operator takes one item of each operand, over a lane type, and returns a
// status or nothing. With `has_attempt`, it also has an `attempt` with the same parameters: a
// cheaper method that returns where it succeeded. Only the other items then reach the call
// operator.
#pragma once

#include <cstdint>
#include <sprat/math/verdict.hpp>
#include <type_traits>
#include <utility>

namespace sprat {

/// A batch call takes a view for every role. The comments say what a pipeline does.
enum class Role : std::uint8_t {
    input,     ///< Read. Comes with each frame.
    resident,  ///< Read. Uploaded beforehand; item i of a frame reads entry i.
    indexed,   ///< Read. Uploaded beforehand; each frame brings the indices to read.
    state,     ///< Read and written, and kept as it was if the item fails. Stays between frames.
    output,    ///< Written. Comes back with each frame.
    sum,       ///< Written, then added up in double over the items that are ok.
};

/// Whether the operation only reads such an operand.
SPRAT_INLINE constexpr bool is_constant(Role role) {
    return role == Role::input || role == Role::resident || role == Role::indexed;
}
SPRAT_INLINE constexpr bool is_read(Role role) { return is_constant(role) || role == Role::state; }
SPRAT_INLINE constexpr bool is_stored(Role role) {
    return role == Role::state || role == Role::output;
}
/// Whether a pipeline keeps such an operand between frames.
SPRAT_INLINE constexpr bool stays(Role role) { return is_read(role) && role != Role::input; }

inline constexpr int max_operands = 8;
inline constexpr int max_item_entries = 64;
/// The most rows or columns in an operand of a built-in operation.
inline constexpr int max_size = 64;
/// Up to here a matrix fits in one lane or thread, as `eig` needs.
inline constexpr int max_lane_size = 8;

template <Role TheRole, class TheItem>
struct Declared {
    static constexpr Role role = TheRole;
    static constexpr bool is_read = sprat::is_read(TheRole);
    static constexpr bool is_stored = sprat::is_stored(TheRole);
    static constexpr bool is_sum = TheRole == Role::sum;
    static constexpr int scalars = math::scalar_count<TheItem>;
    static constexpr int parts = scalars / TheItem::size;
    using Item = TheItem;
    using Scalar = math::ScalarOf<typename Item::Element>;

    /// The item over another real type.
    template <class T>
    using Over = Matrix<std::conditional_t<parts == 2, Complex<T>, T>, Item::rows, Item::cols>;
    /// The item in the user's memory.
    using Stored = std::conditional_t<is_sum, Over<double>, Item>;
};

template <class Item>
using In = Declared<Role::input, Item>;
template <class Item>
using Resident = Declared<Role::resident, Item>;
template <class Item>
using Indexed = Declared<Role::indexed, Item>;
template <class Item>
using State = Declared<Role::state, Item>;
template <class Item>
using Out = Declared<Role::output, Item>;
template <class Item>
using Sum = Declared<Role::sum, Item>;

namespace detail {

/// An operand and its place in the signature.
template <int Index, class Operand>
struct Placed : Operand {
    static constexpr int index = Index;
};

template <class T, class... Operands>
struct OperandValues;

template <class Indices, class... Operands>
struct PlacedOperands;

template <int... Index, class... Operands>
struct PlacedOperands<std::integer_sequence<int, Index...>, Operands...> {
    static constexpr bool fits_a_kernel = ((Operands::Item::size <= max_item_entries) && ...);

    template <class T>
    using Values = OperandValues<T, Placed<Index, Operands>...>;

    /// Calls `visit(Placed<...>{})` for each operand in order.
    template <class Visitor>
    SPRAT_INLINE static void for_each(Visitor&& visit) {
        (visit(Placed<Index, Operands>{}), ...);
    }

    /// Calls `visit` once, with all of them.
    template <class Visitor>
    static void with_all(Visitor&& visit) {
        visit(Placed<Index, Operands>{}...);
    }

    /// The scalars of the sums before operand `index`.
    SPRAT_INLINE static constexpr int sum_scalars_before(int index) {
        return ((Index < index && Operands::is_sum ? Operands::scalars : 0) + ...);
    }
};

}  // namespace detail

template <class... Operands>
struct Signature
    : detail::PlacedOperands<std::make_integer_sequence<int, sizeof...(Operands)>, Operands...> {
    static constexpr int size = sizeof...(Operands);
    static constexpr int scalars = (Operands::scalars + ...);
    static constexpr int sum_scalars = ((Operands::is_sum ? Operands::scalars : 0) + ...);
    static constexpr bool has_state = ((Operands::role == Role::state) || ...);
    using Scalar = std::common_type_t<typename Operands::Scalar...>;

    static_assert(size <= max_operands, "an operation has at most 8 operands");
    static_assert((std::is_same_v<Scalar, typename Operands::Scalar> && ...),
                  "the operands of an operation are all single or all double precision");
};

}  // namespace sprat
