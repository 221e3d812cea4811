// Runs an operation over whole tiles, one item per lane. This is all of the CPU executor that is
// compiled for each operation; the library's driver does layouts, tails, failures and threads.
#pragma once

#include <sprat/kernel_arguments.hpp>

#if defined(__CUDA_ARCH__)

// The device pass of nvcc has no vector types, and never runs this code.
#define SPRAT_INSTRUCTION_SET baseline
namespace sprat::cpu::baseline {
template <class Op>
CpuKernels kernels_of();
}

#else

#include <sprat/cpu/lanes.hpp>
#include <sprat/cpu/transpose.hpp>

namespace sprat::cpu::SPRAT_INSTRUCTION_SET {

template <class Op, int Depth, bool IsAttempt>
class TileLoop {
    using Signature = typename Op::Signature;
    using Scalar = typename Signature::Scalar;
    using Tile = Lanes<Scalar, Depth>;
    using Real = Register<Scalar>;
    static constexpr int width = register_width<Scalar>;
    static constexpr int group = LaneBlock::line_bytes / sizeof(Scalar);

public:
    static constexpr int tile = Tile::width;

    static bool run(const LaneBlock& shared_block) {
        const LaneBlock block = shared_block;  // No store can alias these copies.
        const Op op = *static_cast<const Op*>(block.parameters);
        bool has_failure = false;
        for (int first = 0; first < block.count; first += tile) {
            typename Signature::template Values<Tile> values;
            Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
                if constexpr (operand.is_read) load(block, operand, first, values[operand]);
            });
            Verdict<Tile> verdict;
            if constexpr (Signature::sum_scalars > 0) verdict.include(math::StatusOf<Tile>::load(block.status + first));
            if constexpr (IsAttempt) {
                verdict.require(values.attempt(op), Status::not_converged);
            } else {
                verdict.include(values.compute(op));
            }
            Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
                if constexpr (operand.is_stored) store(block, operand, first, values[operand]);
                if constexpr (operand.is_sum) add(block, operand, verdict.is_ok(), values[operand]);
            });
            const bool is_all_ok = all(verdict.is_ok());
            if (__builtin_expect(is_all_ok, 1)) {
                __builtin_memset(block.status + first, 0, tile);
            } else {
                verdict.status().store(block.status + first);
                has_failure = true;
            }
        }
        return has_failure;
    }

private:
    template <class Operand>
    static constexpr bool may_be_dense = Operand::scalars <= LaneBlock::max_dense_scalars &&
                                         Operand::role != Role::state && IsAttempt == detail::has_attempt<Op>;

    /// The first scalar of a staged item; the others follow a line apart.
    template <class Operand>
    SPRAT_HOST_INLINE static Scalar* staged(const LaneBlock& block, unsigned item) {
        return static_cast<Scalar*>(block.operands[Operand::index]) + item / group * (group * Operand::scalars) + item % group;
    }

    template <class Operand>
    SPRAT_HOST_INLINE static Scalar* dense(const LaneBlock& block, unsigned item) {
        return static_cast<Scalar*>(block.operands[Operand::index]) + item * Operand::scalars;
    }

    template <class Operand, class Value>
    SPRAT_HOST_INLINE static void load(const LaneBlock& block, Operand /*unused*/, int first, Value& value) {
        SPRAT_UNROLL
        for (int r = 0; r < Depth; ++r) {
            if constexpr (may_be_dense<Operand>) {
                if (block.is_dense[Operand::index]) {
                    Real parts[Operand::scalars];
                    SPRAT_UNROLL
                    for (int i = 0; i < Operand::scalars; ++i) {
                        __builtin_memcpy(&parts[i], dense<Operand>(block, first + r * width) + i * width, sizeof(Real));
                    }
                    Transposer<Scalar, Operand::scalars>::split(parts);
                    SPRAT_UNROLL
                    for (int i = 0; i < Operand::scalars; ++i) math::scalar_at(value, i).parts[r] = parts[i];
                    continue;
                }
            }
            const auto* const lines = reinterpret_cast<const Real*>(staged<Operand>(block, first + r * width));
            SPRAT_UNROLL
            for (int i = 0; i < Operand::scalars; ++i) math::scalar_at(value, i).parts[r] = lines[i * (group / width)];
        }
    }

    template <class Operand, class Value>
    SPRAT_HOST_INLINE static void store(const LaneBlock& block, Operand /*unused*/, int first, Value& value) {
        SPRAT_UNROLL
        for (int r = 0; r < Depth; ++r) {
            if constexpr (may_be_dense<Operand>) {
                if (block.is_dense[Operand::index]) {
                    Real parts[Operand::scalars];
                    SPRAT_UNROLL
                    for (int i = 0; i < Operand::scalars; ++i) parts[i] = math::scalar_at(value, i).parts[r];
                    Transposer<Scalar, Operand::scalars>::join(parts);
                    SPRAT_UNROLL
                    for (int i = 0; i < Operand::scalars; ++i) {
                        __builtin_memcpy(dense<Operand>(block, first + r * width) + i * width, &parts[i], sizeof(Real));
                    }
                    continue;
                }
            }
            auto* const lines = reinterpret_cast<Real*>(staged<Operand>(block, first + r * width));
            SPRAT_UNROLL
            for (int i = 0; i < Operand::scalars; ++i) lines[i * (group / width)] = math::scalar_at(value, i).parts[r];
        }
    }

    template <class Operand, class Value>
    SPRAT_HOST_INLINE static void add(const LaneBlock& block, Operand /*unused*/, const typename Tile::Mask& is_ok, Value& value) {
        auto* const lines = static_cast<Register<double>*>(block.operands[Operand::index]);
        SPRAT_UNROLL
        for (int i = 0; i < Operand::scalars; ++i) {
            const Tile terms = select(is_ok, math::scalar_at(value, i), Tile(0));
            SPRAT_UNROLL
            for (int r = 0; r < Depth; ++r) lines[i * (group / width)] += register_widen<Scalar>(terms.parts[r]);
        }
    }
};

template <class Op>
CpuKernels kernels_of() {
    // A second register hides latency, while the operands are few enough not to spill.
    constexpr int depth = SPRAT_REGISTER_BYTES > 16 && Op::Signature::scalars <= 40 ? 2 : 1;
    if constexpr (detail::has_attempt<Op>) {
        using Attempt = TileLoop<Op, depth, true>;
        using Compute = TileLoop<Op, 1, false>;
        return {&Attempt::run, &Compute::run, Attempt::tile, Compute::tile};
    } else {
        using Compute = TileLoop<Op, depth, false>;
        return {nullptr, &Compute::run, Compute::tile, Compute::tile};
    }
}

}  // namespace sprat::cpu::SPRAT_INSTRUCTION_SET

#endif
