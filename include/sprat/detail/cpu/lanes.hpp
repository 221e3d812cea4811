// The CPU's lane type: one item per lane, over `Depth` registers. The registers' instructions are
// independent, so each hides the others' latency.
#pragma once

#include <sprat/detail/cpu/registers.hpp>
#include <sprat/math/functions.hpp>

// A function body that evaluates `expression` for every register r.
#define SPRAT_FOR_REGISTERS(Result, expression)                     \
    Result result;                                                  \
    SPRAT_UNROLL_INNER                                              \
    for (int r = 0; r < Depth; ++r) result.parts[r] = (expression); \
    return result

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

// A formula that names these without `sprat::` finds them through its lanes.
using sprat::max, sprat::min;

template <class Scalar, int Depth>
struct LaneMask {
    IntegerRegister<Scalar> parts[Depth];

    LaneMask() = default;
    SPRAT_HOST_INLINE explicit LaneMask(bool value) {
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) parts[r] = IntegerRegister<Scalar>{} - (value ? 1 : 0);
    }

    /// Bit i is lane i.
    SPRAT_HOST_INLINE std::uint64_t bits() const {
        std::uint64_t result = 0;
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) {
            result |= register_bits<Scalar>(parts[r]) << (r * register_width<Scalar>);
        }
        return result;
    }

    friend SPRAT_HOST_INLINE LaneMask operator&&(const LaneMask& a, const LaneMask& b) {
        SPRAT_FOR_REGISTERS(LaneMask, a.parts[r] & b.parts[r]);
    }
    friend SPRAT_HOST_INLINE LaneMask operator||(const LaneMask& a, const LaneMask& b) {
        SPRAT_FOR_REGISTERS(LaneMask, a.parts[r] | b.parts[r]);
    }
    friend SPRAT_HOST_INLINE LaneMask operator!(const LaneMask& a) {
        SPRAT_FOR_REGISTERS(LaneMask, ~a.parts[r]);
    }
    friend SPRAT_HOST_INLINE bool any(const LaneMask& a) { return a.bits() != 0; }
    friend SPRAT_HOST_INLINE bool all(const LaneMask& a) { return !any(!a); }
};

template <class Scalar, int Depth>
struct LaneStatus {
    using Mask = LaneMask<Scalar, Depth>;
    IntegerRegister<Scalar> parts[Depth];

    LaneStatus() = default;
    SPRAT_HOST_INLINE LaneStatus(Status status) {
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) {
            parts[r] = IntegerRegister<Scalar>{} + static_cast<int>(status);
        }
    }

    SPRAT_HOST_INLINE static LaneStatus load(const Status* source) {
        LaneStatus result;
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) {
            typename Registers<Scalar>::Bytes bytes;
            __builtin_memcpy(&bytes, source + r * register_width<Scalar>, sizeof bytes);
            result.parts[r] = __builtin_convertvector(bytes, IntegerRegister<Scalar>);
        }
        return result;
    }

    SPRAT_HOST_INLINE void store(Status* target) const {
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) {
            const auto bytes = __builtin_convertvector(parts[r], typename Registers<Scalar>::Bytes);
            __builtin_memcpy(target + r * register_width<Scalar>, &bytes, sizeof bytes);
        }
    }

    friend SPRAT_HOST_INLINE Mask operator==(const LaneStatus& a, const LaneStatus& b) {
        SPRAT_FOR_REGISTERS(Mask, a.parts[r] == b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Mask operator!=(const LaneStatus& a, const LaneStatus& b) {
        return !(a == b);
    }
    friend SPRAT_HOST_INLINE LaneStatus select(const Mask& m, const LaneStatus& a,
                                               const LaneStatus& b) {
        SPRAT_FOR_REGISTERS(LaneStatus, m.parts[r] < 0 ? a.parts[r] : b.parts[r]);
    }
};

template <class Scalar, int Depth>
struct Lanes {
    using Mask = LaneMask<Scalar, Depth>;
    using Real = Register<Scalar>;
    using Integers = IntegerRegister<Scalar>;
    static constexpr int depth = Depth;
    static constexpr int width = Depth * register_width<Scalar>;
    static_assert(width <= 64, "a mask must fit in 64 bits");

    Real parts[Depth];

    Lanes() = default;
    SPRAT_HOST_INLINE Lanes(Scalar value) {
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) parts[r] = value - Real{};
    }

    SPRAT_HOST_INLINE Lanes& operator+=(const Lanes& other) { return *this = *this + other; }
    SPRAT_HOST_INLINE Lanes& operator-=(const Lanes& other) { return *this = *this - other; }
    SPRAT_HOST_INLINE Lanes& operator*=(const Lanes& other) { return *this = *this * other; }
    SPRAT_HOST_INLINE Lanes& operator/=(const Lanes& other) { return *this = *this / other; }

    friend SPRAT_HOST_INLINE Lanes operator+(const Lanes& a, const Lanes& b) {
        SPRAT_FOR_REGISTERS(Lanes, a.parts[r] + b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Lanes operator-(const Lanes& a, const Lanes& b) {
        SPRAT_FOR_REGISTERS(Lanes, a.parts[r] - b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Lanes operator*(const Lanes& a, const Lanes& b) {
        SPRAT_FOR_REGISTERS(Lanes, a.parts[r] * b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Lanes operator/(const Lanes& a, const Lanes& b) {
        SPRAT_FOR_REGISTERS(Lanes, a.parts[r] / b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Lanes operator-(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, -a.parts[r]);
    }
    friend SPRAT_HOST_INLINE Mask operator<(const Lanes& a, const Lanes& b) {
        SPRAT_FOR_REGISTERS(Mask, a.parts[r] < b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Mask operator<=(const Lanes& a, const Lanes& b) {
        SPRAT_FOR_REGISTERS(Mask, a.parts[r] <= b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Mask operator==(const Lanes& a, const Lanes& b) {
        SPRAT_FOR_REGISTERS(Mask, a.parts[r] == b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Mask operator!=(const Lanes& a, const Lanes& b) { return !(a == b); }
    friend SPRAT_HOST_INLINE Mask operator>(const Lanes& a, const Lanes& b) { return b < a; }
    friend SPRAT_HOST_INLINE Mask operator>=(const Lanes& a, const Lanes& b) { return b <= a; }

    friend SPRAT_HOST_INLINE Lanes select(const Mask& m, const Lanes& a, const Lanes& b) {
        SPRAT_FOR_REGISTERS(Lanes, m.parts[r] < 0 ? a.parts[r] : b.parts[r]);
    }
    friend SPRAT_HOST_INLINE Lanes multiply_add(const Lanes& a, const Lanes& b, const Lanes& c) {
        SPRAT_FOR_REGISTERS(Lanes,
                            register_multiply_add<Scalar>(a.parts[r], b.parts[r], c.parts[r]));
    }
    // For `math::min` and `math::max`.
    SPRAT_HOST_INLINE Lanes or_less(const Lanes& b) const {
        SPRAT_FOR_REGISTERS(Lanes, register_min<Scalar>(parts[r], b.parts[r]));
    }
    SPRAT_HOST_INLINE Lanes or_more(const Lanes& b) const {
        SPRAT_FOR_REGISTERS(Lanes, register_max<Scalar>(parts[r], b.parts[r]));
    }
    friend SPRAT_HOST_INLINE Lanes sqrt(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, register_sqrt<Scalar>(a.parts[r]));
    }
    friend SPRAT_HOST_INLINE Lanes inverse_sqrt(const Lanes& a) { return Lanes(1) / sqrt(a); }
    friend SPRAT_HOST_INLINE Lanes abs(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, real(bits(a.parts[r]) & ~sign_bit()));
    }
    friend SPRAT_HOST_INLINE Lanes copy_sign(const Lanes& a, const Lanes& sign) {
        SPRAT_FOR_REGISTERS(
            Lanes, real((bits(a.parts[r]) & ~sign_bit()) | (bits(sign.parts[r]) & sign_bit())));
    }
    friend SPRAT_HOST_INLINE Lanes inverse_power_of_two(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, real(twice_bias_bits - (bits(a.parts[r]) & exponent_bits)));
    }
    friend SPRAT_HOST_INLINE Lanes exp(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, register_exp(a.parts[r]));
    }
    friend SPRAT_HOST_INLINE Lanes log(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, register_log(a.parts[r]));
    }
    friend SPRAT_HOST_INLINE Lanes sin(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, register_sin(a.parts[r]));
    }
    friend SPRAT_HOST_INLINE Lanes cos(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, register_cos(a.parts[r]));
    }
    friend SPRAT_HOST_INLINE Lanes binary_exponent(const Lanes& a) {
        SPRAT_FOR_REGISTERS(Lanes, exponent_of(a.parts[r]));
    }

private:
    static constexpr auto exponent_bits =
        static_cast<typename Registers<Scalar>::Integer>(math::Limits<Scalar>::exponent_bits);

    static constexpr auto twice_bias_bits = exponent_bits & (exponent_bits - 1);

    SPRAT_HOST_INLINE static Integers bits(Real x) { return register_cast<Integers>(x); }
    SPRAT_HOST_INLINE static Real real(Integers x) { return register_cast<Real>(x); }
    /// The exponent's bits become the last bits of a large number's fraction.
    SPRAT_HOST_INLINE static Real exponent_of(Real x) {
        constexpr int shift = math::Limits<Scalar>::fraction_bits;
        constexpr Scalar large = 1 / math::Limits<Scalar>::epsilon;
        constexpr Scalar bias = exponent_bits >> (shift + 1);
        return real((bits(x) & exponent_bits) >> shift | bits(large - Real{})) - (large + bias);
    }
    SPRAT_HOST_INLINE static Integers sign_bit() { return bits(-Real{}); }
};

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET

#undef SPRAT_FOR_REGISTERS

template <class TheScalar, int Depth>
struct sprat::math::LaneTraits<sprat::detail::cpu::SPRAT_INSTRUCTION_SET::Lanes<TheScalar, Depth>> {
    using Scalar = TheScalar;
    using Real = detail::cpu::SPRAT_INSTRUCTION_SET::Lanes<Scalar, Depth>;
    static constexpr bool is_complex = false;
    using Mask = detail::cpu::SPRAT_INSTRUCTION_SET::LaneMask<Scalar, Depth>;
    using Status = detail::cpu::SPRAT_INSTRUCTION_SET::LaneStatus<Scalar, Depth>;
};
