// All of an operation's operands between global memory and a warp's registers.
#pragma once

#include <sprat/detail/cuda/warp_buffer.cuh>
#include <sprat/detail/operand_values.hpp>

namespace sprat::detail::cuda {

/// If there is room, every operand has a buffer of its own and they are all in flight at once.
/// Otherwise they take turns in one buffer, a slice at a time. All 32 threads call each member.
template <class... Operands>
class WarpTransfer {
    using Signature = sprat::Signature<Operands...>;
    using Scalar = typename Signature::Scalar;
    using Values = typename Signature::template Values<Scalar>;
    // Four warps stay within the 48 KB that needs no opt-in, with room for sums.
    static constexpr int budget = Signature::sum_scalars > 0 ? 9500 : 10000;
    static constexpr int slice_scalars = 256 / sizeof(Scalar);

    /// Outputs reuse the inputs' space.
    __host__ __device__ static constexpr int offset(bool of_stored, int index) {
        int position = 0;
        int total = 0;
        ((total += position++ < index && (of_stored ? Operands::is_stored : Operands::is_read)
                       ? WarpBuffer<typename Operands::Item>::bytes
                       : 0),
         ...);
        return total;
    }
    static constexpr int bytes_at_once = offset(false, max_operands) > offset(true, max_operands)
                                             ? offset(false, max_operands)
                                             : offset(true, max_operands);

public:
    /// Whether the inputs stay in shared memory until `store`, so that `read` works again.
    static constexpr bool is_at_once = bytes_at_once <= budget;
    static constexpr int bytes = is_at_once ? bytes_at_once + 16 : warp_threads * (256 + 16);

    __device__ WarpTransfer(unsigned char* shared, const Access* operands)
        : shared_(shared), operands_(operands) {}

    /// `address(operand)` is this thread's item, or null; `is_one_each` says that no two threads
    /// share one.
    template <class Address>
    __device__ __forceinline__ void load(Values& values, Address address, bool is_one_each) const {
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_read && is_at_once) {
                buffer<false>(operand).fetch(operands_[operand.index], address(operand),
                                             is_one_each);
            } else if constexpr (operand.is_read) {
                for_each_slice(operand, [&](auto slice) {
                    slice.fetch(operands_[operand.index], address(operand), is_one_each);
                    await_warp();
                    slice.read(operands_[operand.index], values[operand]);
                    __syncwarp();
                });
            }
        });
        if constexpr (is_at_once) {
            await_warp();
            read(values);
        }
    }

    /// Any one thread may call this.
    __device__ __forceinline__ void read(Values& values) const {
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_read)
                buffer<false>(operand).read(operands_[operand.index], values[operand]);
        });
    }

    /// As `load`, `read` and `store`, for the `count` items from `first` on of plain operands.
    __device__ __forceinline__ void fetch_plain(std::size_t first, int count) const {
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_read)
                buffer<false>(operand).fetch_plain(plain_items(operand, first), count);
        });
        await_warp();
    }

    __device__ __forceinline__ void read_plain(Values& values) const {
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_read) {
                buffer<false>(operand).pair_plain(operands_[operand.index], values[operand],
                                                  [](Scalar& own, Scalar shared) { own = shared; });
            }
        });
    }

    __device__ __forceinline__ void store_plain(Values& values, std::size_t first,
                                                int count) const {
        __syncwarp();
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_stored) {
                buffer<true>(operand).pair_plain(operands_[operand.index], values[operand],
                                                 [](Scalar own, Scalar& shared) { shared = own; });
            }
        });
        __syncwarp();
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_stored)
                buffer<true>(operand).flush_plain(plain_items(operand, first), count);
        });
    }

    template <class Address>
    __device__ __forceinline__ void store(Values& values, Address address, bool is_one_each) const {
        const auto flush = [&](auto operand, auto from) {
            from.flush(operands_[operand.index], address(operand), is_one_each);
        };
        __syncwarp();
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_stored && is_at_once) {
                buffer<true>(operand).write(values[operand]);
            } else if constexpr (operand.is_stored) {
                for_each_slice(operand, [&](auto slice) {
                    slice.write(values[operand]);
                    __syncwarp();
                    flush(operand, slice);
                    __syncwarp();
                });
            }
        });
        if constexpr (is_at_once) {
            __syncwarp();
            Signature::for_each([&](auto operand) {
                if constexpr (operand.is_stored) flush(operand, buffer<true>(operand));
            });
            __syncwarp();
        }
    }

private:
    template <class Operand>
    __device__ __forceinline__ Scalar* plain_items(Operand /*unused*/, std::size_t first) const {
        return static_cast<Scalar*>(operands_[Operand::index].data) + first * Operand::scalars;
    }

    template <bool OfStored, class Operand>
    __device__ __forceinline__ WarpBuffer<typename Operand::Item> buffer(Operand /*unused*/) const {
        constexpr int start = offset(OfStored, Operand::index);
        return WarpBuffer<typename Operand::Item>(shared_ + start);
    }

    template <int First = 0, class Operand, class Visit>
    __device__ __forceinline__ void for_each_slice(Operand operand, Visit visit) const {
        constexpr int size =
            Operand::scalars - First < slice_scalars ? Operand::scalars - First : slice_scalars;
        visit(WarpBuffer<typename Operand::Item, First, size>(shared_));
        if constexpr (First + size < Operand::scalars) for_each_slice<First + size>(operand, visit);
    }

    __device__ static void await_warp() {
        await_fetches();
        __syncwarp();
    }

    unsigned char* shared_;
    const Access* operands_;
};

template <class... Operands>
__host__ __device__ WarpTransfer<Operands...> transfer_for(Signature<Operands...>);

}  // namespace sprat::detail::cuda
