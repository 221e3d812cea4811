// Between items in memory order and one item per lane, in registers.
//
// K registers hold W items of K scalars each. An even K splits into its even and odd scalars. For
// an odd K, a given entry of the W items falls in W different lanes: blends collect it into one
// register, and a single permutation sorts it.
#pragma once

#include <sprat/detail/cpu/registers.hpp>

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

template <class Scalar, int K>
struct Transposer {
    using Real = Register<Scalar>;
    static constexpr int width = register_width<Scalar>;

    /// From memory order to one register per entry.
    SPRAT_HOST_INLINE static void split(Real (&parts)[K]) {
        if constexpr (K % 2 == 0) {
            Real even[K / 2];
            Real odd[K / 2];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < K / 2; ++i) {
                even[i] = shuffle<Scalar, Alternate<0>>(parts[2 * i], parts[2 * i + 1]);
                odd[i] = shuffle<Scalar, Alternate<1>>(parts[2 * i], parts[2 * i + 1]);
            }
            Transposer<Scalar, K / 2>::split(even);
            Transposer<Scalar, K / 2>::split(odd);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < K; ++i) parts[i] = i % 2 == 0 ? even[i / 2] : odd[i / 2];
        } else if constexpr (K > 1) {
            Real turned[K];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < K; ++i) turned[i * width % K] = parts[i];
            rotate<1, -1>(turned);
            permute<ByItem>(turned, parts, std::make_integer_sequence<int, K>{});
        }
    }

    /// The reverse of `split`.
    SPRAT_HOST_INLINE static void join(Real (&parts)[K]) {
        if constexpr (K % 2 == 0) {
            Real even[K / 2];
            Real odd[K / 2];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < K; ++i) (i % 2 == 0 ? even : odd)[i / 2] = parts[i];
            Transposer<Scalar, K / 2>::join(even);
            Transposer<Scalar, K / 2>::join(odd);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < K / 2; ++i) {
                parts[2 * i] = shuffle<Scalar, Zip<0>>(even[i], odd[i]);
                parts[2 * i + 1] = shuffle<Scalar, Zip<width / 2>>(even[i], odd[i]);
            }
        } else if constexpr (K > 1) {
            Real turned[K];
            permute<ByAddress>(parts, turned, std::make_integer_sequence<int, K>{});
            rotate<1, 1>(turned);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < K; ++i) parts[i] = turned[i * width % K];
        }
    }

private:
    template <int First>
    struct Alternate {
        static constexpr int source(int lane) { return First + 2 * lane; }
    };
    template <int First>
    struct Zip {
        static constexpr int source(int lane) { return First + lane / 2 + lane % 2 * width; }
    };
    template <int Step>
    struct Blend {
        static constexpr int source(int lane) {
            return (lane % K & Step) != 0 ? lane + width : lane;
        }
    };
    template <int Entry>
    struct ByItem {
        static constexpr int source(int item) { return (item * K + Entry) % width; }
    };
    template <int Entry>
    struct ByAddress {
        static constexpr int source(int lane) {
            int item = 0;
            while (ByItem<Entry>::source(item) != lane) ++item;
            return item;
        }
    };

    /// Moves lane l by l mod K registers, one bit of that distance at a time.
    template <int Step, int Direction>
    SPRAT_HOST_INLINE static void rotate(Real (&parts)[K]) {
        if constexpr (Step < K && Step < width) {
            Real old[K];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < K; ++i) old[i] = parts[i];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < K; ++i) {
                parts[i] =
                    shuffle<Scalar, Blend<Step>>(old[i], old[(i + K + Direction * Step) % K]);
            }
            rotate<2 * Step, Direction>(parts);
        }
    }

    template <template <int> class Pattern, int... Entry>
    SPRAT_HOST_INLINE static void permute(const Real (&from)[K], Real (&to)[K],
                                          std::integer_sequence<int, Entry...> /*unused*/) {
        ((to[Entry] = shuffle<Scalar, Pattern<Entry>>(from[Entry], from[Entry])), ...);
    }
};

/// Between a register's width of dense items and one register for each of their K scalars.
template <bool IsRead, class Scalar, int K>
SPRAT_HOST_INLINE void move_items(Scalar* items, Register<Scalar> (&parts)[K]) {
    if constexpr (!IsRead) Transposer<Scalar, K>::join(parts);
    SPRAT_UNROLL_INNER
    for (int i = 0; i < K; ++i) {
        if constexpr (IsRead) {
            __builtin_memcpy(&parts[i], items + i * register_width<Scalar>, sizeof parts[i]);
        } else {
            __builtin_memcpy(items + i * register_width<Scalar>, &parts[i], sizeof parts[i]);
        }
    }
    if constexpr (IsRead) Transposer<Scalar, K>::split(parts);
}

/// The same, in one copy for all the operations that could not keep the result in registers anyway.
template <bool IsRead, class Scalar, int K>
__attribute__((noinline)) void move_items_by_call(Scalar* items, Register<Scalar> (&parts)[K]) {
    Register<Scalar> local[K];
    SPRAT_UNROLL_INNER
    for (int i = 0; i < K && !IsRead; ++i) local[i] = parts[i];
    move_items<IsRead>(items, local);
    SPRAT_UNROLL_INNER
    for (int i = 0; i < K && IsRead; ++i) parts[i] = local[i];
}

template <bool IsRead, class Scalar, int K>
SPRAT_HOST_INLINE void transpose_items(Scalar* items, Register<Scalar> (&parts)[K]) {
    if constexpr (K > 18) {
        move_items_by_call<IsRead, Scalar, K>(items, parts);
    } else {
        move_items<IsRead, Scalar, K>(items, parts);
    }
}

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET
