// How an operation declares its operands.
//
// An operation is a function object with a `Signature`. Its call operator takes one item of each
// operand, over a lane type, and returns the status. It may also have an `attempt` with the same
// parameters: a cheaper method that returns where it succeeded. Executors then give only the other
// items to the call operator.
#pragma once

#include <cstdint>
#include <sprat/math/matrix.hpp>
#include <type_traits>
#include <utility>

namespace sprat {

enum class Role : std::uint8_t { input, output };

inline constexpr int max_operands = 8;

template <Role TheRole, class TheItem>
struct Declared {
    static constexpr Role role = TheRole;
    static constexpr bool is_read = TheRole == Role::input;
    static constexpr bool is_written = TheRole == Role::output;
    using Item = TheItem;
    using Scalar = typename Item::Element;
    template <class T>
    using Over = Matrix<T, Item::rows, Item::cols>;
};

template <class Item>
using In = Declared<Role::input, Item>;
template <class Item>
using Out = Declared<Role::output, Item>;

namespace detail {

/// An operand and its place in the signature.
template <int Index, class Operand>
struct Placed : Operand {
    static constexpr int index = Index;
};

template <class Operand, class T>
struct OperandValue {
    typename Operand::template Over<T> value;
};

/// One item of every operand, over the lane type T: a tuple that also works in device code.
template <class T, class... Operands>
struct OperandValues : OperandValue<Operands, T>... {
    template <class Operand>
    SPRAT_INLINE auto& operator[](Operand /*unused*/) {
        return OperandValue<Operand, T>::value;
    }
    template <class Op>
    SPRAT_INLINE auto call(const Op& op) {
        return op(OperandValue<Operands, T>::value...);
    }
    template <class Op>
    SPRAT_INLINE auto attempt(const Op& op) {
        return op.attempt(OperandValue<Operands, T>::value...);
    }
};

template <class Indices, class... Operands>
struct PlacedOperands;

template <int... Index, class... Operands>
struct PlacedOperands<std::integer_sequence<int, Index...>, Operands...> {
    template <class T>
    using Values = OperandValues<T, Placed<Index, Operands>...>;

    /// Calls `visit(Placed<...>{})` for each operand in order.
    template <class Visitor>
    SPRAT_INLINE static void for_each(Visitor&& visit) {
        (visit(Placed<Index, Operands>{}), ...);
    }

    /// The scalars in one item of each operand before operand `index`.
    SPRAT_INLINE static constexpr int scalars_before(int index) {
        return ((Index < index ? Operands::Item::size : 0) + ...);
    }
};

template <class Op, class = void>
inline constexpr bool has_attempt = false;
template <class Op>
inline constexpr bool has_attempt<Op, std::enable_if_t<Op::has_attempt>> = true;

}  // namespace detail

template <class... Operands>
struct Signature
    : detail::PlacedOperands<std::make_integer_sequence<int, sizeof...(Operands)>, Operands...> {
    static constexpr int size = sizeof...(Operands);
    static constexpr int scalars = (Operands::Item::size + ...);
    using Scalar = std::common_type_t<typename Operands::Scalar...>;

    static_assert(size <= max_operands, "an operation has at most 8 operands");
    static_assert((std::is_same_v<Scalar, typename Operands::Scalar> && ...),
                  "the operands of an operation are all float or all double");
};

}  // namespace sprat
