// The built-in operations inside your own kernel, with a warp or a block for each matrix.
#pragma once

#include <sprat/cooperative/run.hpp>
#include <sprat/cuda/team.cuh>
#include <sprat/ops.hpp>

namespace sprat {
namespace cuda {

template <class Op>
inline constexpr cooperative::Plan plan_for = cooperative::plan_of(Op::builtin);
template <class T, int N, class Function>
inline constexpr cooperative::Plan plan_for<ops::EighMap<T, N, Function>> =
    cooperative::plan_of("eigh_map");

template <class Op, int Threads, class Signature = typename Op::Signature>
class TeamOperation;

template <class Op, int Threads, class First, class... Others>
class TeamOperation<Op, Threads, Signature<First, Others...>> {
    using T = typename First::Item::Element;
    using Real = math::RealOf<T>;
    static constexpr int size = std::max(
        {First::Item::rows, First::Item::cols, Others::Item::rows..., Others::Item::cols...});
    using Members = Team<Threads, std::max(Threads, TeamFor<size>::width)>;
    using Workspace = cooperative::Workspace<T, Members>;
    static constexpr auto family = plan_for<Op>.family;
    static constexpr auto routine = plan_for<Op>.routine;
    static constexpr int tiles = plan_for<Op>.tiles;

    static_assert(!detail::is_derived<Op>, "warps and blocks cannot run an operation of your own");
    static_assert(tiles > 0, "warps and blocks run every built-in operation but Eig");
    static_assert(size <= 64, "a matrix has at most 64 rows and columns");
    static_assert(Threads == 8 || Threads == 16 || Threads == 32 || Threads == 64,
                  "a warp's team has 8, 16 or 32 threads");

    template <class Operand>
    using Argument = std::conditional_t<Operand::is_stored, typename Operand::Item&,
                                        const typename Operand::Item&>;

public:
    /// Shared memory for one team. It is free again when a call returns.
    struct TempStorage {
        alignas(16) unsigned char bytes[Workspace::bytes(size, tiles)];
    };

    __device__ explicit TeamOperation(TempStorage& storage, const Op& op = Op())
        : storage_(storage), op_(op) {}

    /// Every thread of the team calls it with the same matrices, in shared or global memory, and
    /// gets the status. It starts and ends with a barrier of the team. An output may be an input.
    __device__ __forceinline__ Status operator()(Argument<First> first,
                                                 Argument<Others>... others) const {
        const cooperative::Stored<Real> operands[]{stored(first), stored(others)...};
        const auto operand = [&](int i) { return operands[i]; };
        const Workspace work({}, storage_.bytes, size);
        work.team.sync();
        const Status status = cooperative::run_family<family>(work, routine, operand, op_);
        if (status != Status::ok)
            cooperative::blank_outputs(work.team, operand, (1 + ... + int{Others::is_read}),
                                       1 + sizeof...(Others));
        work.team.sync();
        return status;
    }

private:
    template <class Item>
    __device__ static cooperative::Stored<Real> stored(const Item& item) {
        constexpr int parts = math::scalar_count<Item> / Item::size;
        return {const_cast<Real*>(&math::scalar_at(item, 0)),
                {Item::cols * parts, parts, Item::rows, Item::cols, Packing::none},
                parts == 2};
    }

    TempStorage& storage_;
    Op op_;
};

}  // namespace cuda

/// For `Threads` neighbouring threads of a one-dimensional block, from a multiple of `Threads`.
template <class Op, int Threads = 32>
using WarpOperation = cuda::TeamOperation<Op, Threads>;

/// For a whole one-dimensional block of at least 64 threads.
template <class Op>
using BlockOperation = cuda::TeamOperation<Op, 64>;

}  // namespace sprat
