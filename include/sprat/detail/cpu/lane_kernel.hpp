// Runs an operation over whole packs, one item per lane. This is all of the CPU executor that is
// compiled for each operation; the library's driver does layouts, tails, failures and threads.
#pragma once

#include <sprat/detail/kernel_arguments.hpp>
#include <sprat/detail/operand_values.hpp>

#if defined(__CUDA_ARCH__)

// The device pass of nvcc has no vector types, and never runs this code.
#define SPRAT_INSTRUCTION_SET baseline
namespace sprat::detail::cpu::baseline {
template <class Op>
CpuKernels kernels_of();
}

#else

#include <sprat/detail/cpu/lanes.hpp>
#include <sprat/detail/cpu/staging.hpp>
#include <sprat/detail/cpu/transpose.hpp>
#include <sprat/detail/cpu/tuning.hpp>

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

template <class Op, int Depth, bool IsAttempt>
class PackLoop {
    using Signature = typename Op::Signature;
    using Scalar = typename Signature::Scalar;
    using Pack = Lanes<Scalar, Depth>;
    using Real = Register<Scalar>;
    static constexpr int width = register_width<Scalar>;

public:
    static constexpr int pack = Pack::width;

    static bool run(const LaneBlock& shared_block) {
        const LaneBlock block = shared_block;  // No store can alias these copies.
        const Op op = *static_cast<const Op*>(block.parameters);
        bool has_failure = false;
        for (int first = 0; first < block.count; first += pack) {
            typename Signature::template Values<Pack> values;
            Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
                if constexpr (operand.is_read) load(block, operand, first, values[operand]);
            });
            Verdict<Pack> verdict;
            if constexpr (Signature::sum_scalars > 0 || Signature::has_state)
                verdict.include(math::StatusOf<Pack>::load(block.status + first));
            if constexpr (IsAttempt) {
                verdict.require(values.attempt(op), Status::not_converged);
            } else {
                verdict.include(values.compute(op));
            }
            const bool is_all_ok = all(verdict.is_ok());
            Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
                if constexpr (operand.role == Role::state) {
                    if (!is_all_ok)
                        restore(block, operand, first, verdict.is_ok(), values[operand]);
                }
                if constexpr (operand.is_stored) store(block, operand, first, values[operand]);
                if constexpr (operand.is_sum) add(block, operand, verdict.is_ok(), values[operand]);
            });
            if (__builtin_expect(is_all_ok, 1)) {
                __builtin_memset(block.status + first, 0, pack);
            } else {
                verdict.status().store(block.status + first);
                has_failure = true;
            }
        }
        return has_failure;
    }

private:
    template <class Operand>
    static constexpr bool may_be_dense =
        Operand::scalars <= LaneBlock::max_dense_scalars && IsAttempt == has_attempt<Op>;

    /// Of an item that starts a register, whether the operand is dense or staged.
    template <class Operand>
    SPRAT_HOST_INLINE static Scalar* address(const LaneBlock& block, unsigned item) {
        return static_cast<Scalar*>(block.operands[Operand::index]) + item * Operand::scalars;
    }

    /// Calls `visit(scalar of the value, place in a dense item)` for each scalar.
    template <class Operand, class Value, class Visit>
    SPRAT_HOST_INLINE static void in_dense_order(const LaneBlock& block, Value& value,
                                                 Visit visit) {
        if (Value::rows > 1 && Value::cols > 1 &&
            block.arrangements[Operand::index] == Arrangement::column_major) {
            SPRAT_UNROLL
            for (int i = 0; i < Operand::scalars; ++i) {
                visit(math::scalar_at(value, i), column_major_place<Value>(i));
            }
        } else {
            SPRAT_UNROLL
            for (int i = 0; i < Operand::scalars; ++i) visit(math::scalar_at(value, i), i);
        }
    }

    template <class Operand, class Value>
    SPRAT_HOST_INLINE static void load(const LaneBlock& block, Operand /*unused*/, int first,
                                       Value& value) {
        if constexpr (may_be_dense<Operand>) {
            if (block.arrangements[Operand::index] != Arrangement::staged) {
                Real parts[Depth][Operand::scalars];
                SPRAT_UNROLL_INNER
                for (int r = 0; r < Depth; ++r)
                    transpose_items<true>(address<Operand>(block, first + r * width), parts[r]);
                return in_dense_order<Operand>(block, value,
                                               [&](Pack& scalar, int place) SPRAT_INLINE_LAMBDA {
                                                   SPRAT_UNROLL_INNER
                                                   for (int r = 0; r < Depth; ++r)
                                                       scalar.parts[r] = parts[r][place];
                                               });
            }
        }
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) {
            const auto* const lines =
                reinterpret_cast<const Real*>(address<Operand>(block, first + r * width));
            SPRAT_UNROLL
            for (int i = 0; i < Operand::scalars; ++i)
                math::scalar_at(value, i).parts[r] = lines[i];
        }
    }

    template <class Operand, class Value>
    SPRAT_HOST_INLINE static void store(const LaneBlock& block, Operand /*unused*/, int first,
                                        Value& value) {
        if constexpr (may_be_dense<Operand>) {
            if (block.arrangements[Operand::index] != Arrangement::staged) {
                Real parts[Depth][Operand::scalars];
                in_dense_order<Operand>(block, value,
                                        [&](const Pack& scalar, int place) SPRAT_INLINE_LAMBDA {
                                            SPRAT_UNROLL_INNER
                                            for (int r = 0; r < Depth; ++r)
                                                parts[r][place] = scalar.parts[r];
                                        });
                SPRAT_UNROLL_INNER
                for (int r = 0; r < Depth; ++r)
                    transpose_items<false>(address<Operand>(block, first + r * width), parts[r]);
                return;
            }
        }
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) {
            auto* const lines = reinterpret_cast<Real*>(address<Operand>(block, first + r * width));
            SPRAT_UNROLL
            for (int i = 0; i < Operand::scalars; ++i)
                lines[i] = math::scalar_at(value, i).parts[r];
        }
    }

    /// Gives the items that are not ok their old state back.
    template <class Operand, class Value>
    SPRAT_HOST_INLINE static void restore(const LaneBlock& block, Operand operand, int first,
                                          const typename Pack::Mask& is_ok, Value& value) {
        Value old;
        load(block, operand, first, old);
        value = select(is_ok, value, old);
    }

    template <class Operand, class Value>
    SPRAT_HOST_INLINE static void add(const LaneBlock& block, Operand /*unused*/,
                                      const typename Pack::Mask& is_ok, Value& value) {
        auto* const lines = static_cast<Register<double>*>(block.operands[Operand::index]);
        SPRAT_UNROLL
        for (int i = 0; i < Operand::scalars; ++i) {
            const Pack terms = select(is_ok, math::scalar_at(value, i), Pack(0));
            SPRAT_UNROLL
            for (int r = 0; r < Depth; ++r) lines[i] += register_widen<Scalar>(terms.parts[r]);
        }
    }
};

/// For built-in operations whose operands do not stay in registers. A staged group has the layout
/// of a `Matrix` of lanes, so they work on it where it is.
template <class Op, bool IsAttempt>
struct InPlaceLoop {
    using Scalar = typename Op::Signature::Scalar;
    using Pack = Lanes<Scalar, 1>;
    static constexpr int pack = Pack::width;

    static bool run(const LaneBlock& block) {
        const Op& op = *static_cast<const Op*>(block.parameters);
        bool has_failure = false;
        for (int first = 0; first < block.count; first += pack) {
            const auto staged = [&](auto operand) -> auto& {
                using Value = typename decltype(operand)::template Over<Pack>;
                return static_cast<Value*>(block.operands[operand.index])[first / pack];
            };
            Verdict<Pack> verdict;
            if constexpr (Op::Signature::has_state)
                verdict.include(math::StatusOf<Pack>::load(block.status + first));
            Op::Signature::with_all([&](auto... operands) SPRAT_INLINE_LAMBDA {
                if constexpr (IsAttempt) {
                    verdict.require(op.attempt(staged(operands)...), Status::not_converged);
                } else {
                    verdict.include(op(staged(operands)...));
                }
            });
            verdict.status().store(block.status + first);
            has_failure = has_failure || !all(verdict.is_ok());
        }
        return has_failure;
    }
};

template <class Op>
constexpr CpuKernels kernels_of() {
    constexpr bool is_small =
        Op::Signature::scalars <=
        (has_attempt<Op> ? Tuning::max_paired_scalars_with_attempt : Tuning::max_paired_scalars);
    constexpr int depth = is_small && SPRAT_REGISTER_BYTES > 16 ? 2 : 1;
    constexpr bool in_place = math::is_compact_code && is_builtin<Op>;
    using Compute = std::conditional_t<in_place, InPlaceLoop<Op, false>,
                                       PackLoop<Op, has_attempt<Op> ? 1 : depth, false> >;
    using Stager = Staging<typename Op::Signature::Scalar>;
    CpuKernels kernels{nullptr,   &Compute::run, Compute::pack, Compute::pack, SPRAT_REGISTER_BYTES,
                       !in_place, &Stager::load, &Stager::store};
    if constexpr (has_attempt<Op>) {
        using Attempt =
            std::conditional_t<in_place, InPlaceLoop<Op, true>, PackLoop<Op, depth, true> >;
        kernels.attempt = &Attempt::run;
        kernels.attempt_pack = Attempt::pack;
    }
    return kernels;
}

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET

#endif
