// Between 16 adjacent bytes for each lane, anywhere in memory, and a register for each scalar in
// them.
#pragma once

#include <sprat/detail/cpu/registers.hpp>

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

/// A register of the 16 bytes at `address(0)`, those at `address(1)`, and so on.
template <class Scalar, class Address>
SPRAT_HOST_INLINE Register<Scalar> register_of_pieces(Address address) {
#if defined(SPRAT_INTRINSIC)
    const auto piece = [&](int i) SPRAT_INLINE_LAMBDA {
        return _mm_loadu_ps(reinterpret_cast<const float*>(address(i)));
    };
#endif
#if SPRAT_REGISTER_BYTES == 64
    __m512 result = _mm512_broadcast_f32x4(piece(0));
    result = _mm512_mask_broadcast_f32x4(result, 0x00f0, piece(1));
    result = _mm512_mask_broadcast_f32x4(result, 0x0f00, piece(2));
    return register_cast<Register<Scalar>>(_mm512_mask_broadcast_f32x4(result, 0xf000, piece(3)));
#elif SPRAT_REGISTER_BYTES == 32
    return register_cast<Register<Scalar>>(_mm256_set_m128(piece(1), piece(0)));
#else
    Register<Scalar> result;
    __builtin_memcpy(&result, address(0), sizeof result);
    return result;
#endif
}

/// Calls `visit(i, piece)` for each 16 bytes of a register.
template <class Scalar, class Visit>
SPRAT_HOST_INLINE void for_register_pieces(Register<Scalar> x, Visit visit) {
#if SPRAT_REGISTER_BYTES == 64
    const auto whole = register_cast<__m512>(x);
    visit(0, _mm512_castps512_ps128(whole));
    visit(1, _mm512_extractf32x4_ps(whole, 1));
    visit(2, _mm512_extractf32x4_ps(whole, 2));
    visit(3, _mm512_extractf32x4_ps(whole, 3));
#elif SPRAT_REGISTER_BYTES == 32
    visit(0, _mm256_castps256_ps128(register_cast<__m256>(x)));
    visit(1, _mm256_extractf128_ps(register_cast<__m256>(x), 1));
#else
    visit(0, x);
#endif
}

template <class Scalar>
class Runs {
    using Real = Register<Scalar>;

public:
    static constexpr int length = 16 / sizeof(Scalar);

    /// `address(lane)` is where that lane's run starts.
    template <class Address>
    SPRAT_HOST_INLINE static void load(Address address, Real (&rows)[length]) {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < length; ++i) {
            rows[i] = register_of_pieces<Scalar>(
                [&](int piece) SPRAT_INLINE_LAMBDA { return address(piece * length + i); });
        }
        transpose(rows);
    }

    /// Calls `write(lane, its run)`.
    template <class Write>
    SPRAT_HOST_INLINE static void store(Real (&rows)[length], Write write) {
        transpose(rows);
        SPRAT_UNROLL_INNER
        for (int i = 0; i < length; ++i) {
            for_register_pieces<Scalar>(rows[i], [&](int piece, auto run) SPRAT_INLINE_LAMBDA {
                write(piece * length + i, run);
            });
        }
    }

private:
    /// Within each piece, interleaves the low or high halves of two registers, `Unit` lanes at a
    /// time.
    template <int Unit, bool IsHigh>
    struct Zip {
        static constexpr int source(int lane) {
            const int unit = lane % length / Unit;
            return lane / length * length + (IsHigh ? length / 2 : 0) + unit / 2 * Unit +
                   lane % Unit + unit % 2 * register_width<Scalar>;
        }
    };

    template <int Unit>
    SPRAT_HOST_INLINE static void zip(Real a, Real b, Real& low, Real& high) {
        low = shuffle<Scalar, Zip<Unit, false>>(a, b);
        high = shuffle<Scalar, Zip<Unit, true>>(a, b);
    }

    /// Transposes the square block that each piece of the vectors holds.
    SPRAT_HOST_INLINE static void transpose(Real (&rows)[length]) {
        if constexpr (length == 2) {
            zip<1>(rows[0], rows[1], rows[0], rows[1]);
        } else {
            Real pairs[length];
            zip<1>(rows[0], rows[1], pairs[0], pairs[1]);
            zip<1>(rows[2], rows[3], pairs[2], pairs[3]);
            zip<2>(pairs[0], pairs[2], rows[0], rows[1]);
            zip<2>(pairs[1], pairs[3], rows[2], rows[3]);
        }
    }
};

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET
