// The built-in operations inside your own kernel, with a warp or a block for each matrix.
#pragma once

#include <algorithm>
#include <sprat/detail/cuda/team.cuh>
#include <sprat/detail/operand_values.hpp>
#include <sprat/ops/catalogue.hpp>

namespace sprat {
namespace detail::cuda {

template <class Op, int Threads, class Signature = typename Op::Signature>
class TeamOperation;

template <class Op, int Threads, class First, class... Others>
class TeamOperation<Op, Threads, Signature<First, Others...>> {
    static_assert(!is_derived<Op>, "warps and blocks cannot run an operation of your own");
    static_assert(Op::Definition::largest_size == max_size,
                  "warps and blocks run every built-in operation but Eig");

    using Real = math::RealOf<typename Op::Entry>;
    static constexpr int size = std::max(
        {First::Item::rows, First::Item::cols, Others::Item::rows..., Others::Item::cols...});
    using Members = Team<Threads, std::max(Threads, TeamFor<size>::width)>;
    using Workspace =
        teams::Workspace<typename Op::Definition::Family, typename Op::Entry, Members>;
    static constexpr auto routine = Op::Definition::routine;

    static_assert(size <= 64, "a matrix has at most 64 rows and columns");
    static_assert(Threads == 8 || Threads == 16 || Threads == 32 || Threads == 64,
                  "a warp's team has 8, 16 or 32 threads");

    template <class Operand>
    using Argument = std::conditional_t<Operand::is_stored, typename Operand::Item&,
                                        const typename Operand::Item&>;

public:
    /// Shared memory for one team. It is free again when a call returns.
    struct TempStorage {
        alignas(
            16) unsigned char bytes[Workspace::bytes(size, Workspace::count_tiles(routine).needed)];
    };

    __device__ explicit TeamOperation(TempStorage& storage, const Op& op = Op())
        : storage_(storage), op_(op) {}

    /// Every thread of the team calls it with the same matrices, in shared or global memory, and
    /// gets the status. It starts and ends with a barrier of the team. An output may be an input.
    __device__ __forceinline__ Status operator()(Argument<First> first,
                                                 Argument<Others>... others) const {
        const teams::Stored<Real> operands[]{stored(first), stored(others)...};
        const auto operand = [&](int i) { return operands[i]; };
        Members::sync();
        const Status status = Workspace{storage_.bytes, size}.run(Status::ok, routine, operand,
                                                                  (1 + ... + int{Others::is_read}),
                                                                  1 + sizeof...(Others), setting());
        Members::sync();
        return status;
    }

private:
    /// An operation with no setting may share a family with some that have one.
    __device__ __forceinline__ auto setting() const {
        if constexpr (std::is_same_v<typename Op::Setting, NoSetting>) {
            return typename Workspace::Steps::Setting{};
        } else {
            return op_.parameters.setting;
        }
    }

    template <class Item>
    __device__ static teams::Stored<Real> stored(const Item& item) {
        constexpr int parts = math::scalar_count<Item> / Item::size;
        return {const_cast<Real*>(&math::scalar_at(item, 0)),
                {Item::cols * parts, parts, Item::rows, Item::cols, Packing::none},
                parts == 2};
    }

    TempStorage& storage_;
    Op op_;
};

}  // namespace detail::cuda

/// For `Threads` neighbouring threads of a one-dimensional block, from a multiple of `Threads`.
template <class Op, int Threads = 32>
using WarpOperation = detail::cuda::TeamOperation<Op, Threads>;

/// For a whole one-dimensional block of at least 64 threads.
template <class Op>
using BlockOperation = detail::cuda::TeamOperation<Op, 64>;

}  // namespace sprat
