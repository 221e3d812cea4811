// One item of each operand, and how an operation is called on them.
#pragma once

#include <sprat/signature.hpp>

namespace sprat::detail {

template <class Operand, class T>
struct OperandValue {
    using Value = typename Operand::template Over<T>;
    /// An operation cannot change what it only reads.
    using Argument = std::conditional_t<is_constant(Operand::role), const Value&, Value&>;
    Value value;
};

/// Whether it is a user's operation that derives from one of Sprat's.
template <class Op, class = void>
inline constexpr bool is_derived = false;
template <class Op>
inline constexpr bool is_derived<Op, std::enable_if_t<!std::is_same_v<Op, typename Op::Original>>> =
    true;

/// Whether the library has its kernels.
template <class Op, class = void>
inline constexpr bool is_builtin = false;
template <class Op>
inline constexpr bool is_builtin<Op, std::enable_if_t<Op::Definition::is_in_library>> =
    !is_derived<Op>;

/// An attempt that is inherited from one of Sprat's operations would bypass the user's operator.
template <class Op, class = void>
inline constexpr bool inherits_attempt = false;
template <class Op>
inline constexpr bool
    inherits_attempt<Op, std::enable_if_t<&Op::has_attempt == &Op::Original::has_attempt>> =
        is_derived<Op>;

template <class Op, class = void>
inline constexpr bool has_attempt = false;
template <class Op>
inline constexpr bool has_attempt<Op, std::enable_if_t<Op::has_attempt>> = !inherits_attempt<Op>;

/// One item of every operand, over the lane type T: a tuple that also works in device code.
template <class T, class... Operands>
struct OperandValues : OperandValue<Operands, T>... {
    template <class Operand>
    SPRAT_INLINE auto& operator[](Operand /*unused*/) {
        return OperandValue<Operand, T>::value;
    }

    /// Runs the call operator. An item that it leaves `ok` is finite.
    template <class Op>
    SPRAT_INLINE math::StatusOf<T> compute(const Op& op) {
        static_assert(
            std::is_invocable_v<const Op&, typename OperandValue<Operands, T>::Argument...>,
            "the call operator must be const, and take one Matrix<T, Rows, Cols> for each "
            "operand of the Signature, in order and in its shape");
        if constexpr (is_builtin<Op>) {
            return op(argument<Operands>()...);
        } else {
            using math::all;
            const math::MaskOf<T> had_finite_state = are_finite<Which::state>();
            (clear<Operands>(), ...);
            Verdict<T> verdict;
            if constexpr (std::is_void_v<decltype(op(argument<Operands>()...))>) {
                op(argument<Operands>()...);
            } else {
                verdict.include(op(argument<Operands>()...));
            }
            const math::MaskOf<T> is_finite = are_finite<Which::written>();
            if (all(is_finite)) return verdict.status();
            verdict.require(is_finite || (had_finite_state && are_finite<Which::constant>()),
                            Status::non_finite);
            verdict.require(is_finite, Status::overflow);
            return verdict.status();
        }
    }

    template <class Op>
    SPRAT_INLINE math::MaskOf<T> attempt(const Op& op) {
        if constexpr (is_builtin<Op>) {
            return op.attempt(argument<Operands>()...);
        } else {
            (clear<Operands>(), ...);
            const math::MaskOf<T> accepted = op.attempt(argument<Operands>()...);
            return accepted && are_finite<Which::written>();
        }
    }

private:
    template <class Operand>
    SPRAT_INLINE typename OperandValue<Operand, T>::Argument argument() {
        return OperandValue<Operand, T>::value;
    }

    template <class Operand>
    SPRAT_INLINE void clear() {
        using Value = typename OperandValue<Operand, T>::Value;
        if constexpr (!Operand::is_read)
            (*this)[Operand{}] = zeros<typename Value::Element, Value::rows, Value::cols>();
    }

    enum class Which { constant, state, written };

    template <Which Chosen>
    SPRAT_INLINE math::MaskOf<T> are_finite() {
        return (
            ((Chosen == Which::state ? Operands::role == Role::state
                                     : is_constant(Operands::role) == (Chosen == Which::constant))
                 ? is_finite((*this)[Operands{}])
                 : math::MaskOf<T>(true)) &&
            ...);
    }
};

}  // namespace sprat::detail
