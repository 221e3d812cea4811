// Runs an operation over a range of items, one item per lane.
//
// A tile is as many items as there are lanes. Dense, whole tiles are read and written in place;
// all others pass through a buffer, so every item runs the same instructions. The items that the
// operation's `attempt` rejects wait in a queue until they fill a tile of their own.
#pragma once

#include <sprat/cpu/transpose.hpp>
#include <sprat/operation.hpp>

#ifndef SPRAT_DEPTH
#define SPRAT_DEPTH 2
#endif

namespace sprat::cpu::SPRAT_INSTRUCTION_SET {

/// Room for `Capacity` dense items of every operand.
template <class Signature, int Capacity>
struct ItemBuffer {
    using Scalar = typename Signature::Scalar;
    alignas(SPRAT_REGISTER_BYTES) Scalar scalars[Capacity * Signature::scalars];

    template <class Operand>
    SPRAT_HOST_INLINE Scalar* item(Operand /*unused*/, int position) {
        return scalars + Capacity * Signature::scalars_before(Operand::index) +
               position * Operand::Item::size;
    }

    /// Fills the lanes from `count` to `width` with a real item, which adds no iterations.
    template <class Operand>
    SPRAT_HOST_INLINE void pad(Operand operand, int first, int count, int width) {
        for (int n = count; n < width; ++n) {
            __builtin_memcpy(item(operand, first + n), item(operand, first),
                             sizeof(typename Operand::Item));
        }
    }
};

/// Copies `count` items between the user's layout and a dense one.
template <class Item, bool ToDense, class Scalar>
__attribute__((noinline)) void repack(const Access& access, std::size_t first, int count,
                                      Scalar* dense) {
    const Strides strides = access.strides;
    Scalar* user =
        static_cast<Scalar*>(access.data) + static_cast<std::ptrdiff_t>(first) * strides.item;
    if (access.is_dense) {
        __builtin_memcpy(ToDense ? dense : user, ToDense ? user : dense, count * sizeof(Item));
        return;
    }
    for (int n = 0; n < count; ++n, user += strides.item, dense += Item::size) {
        SPRAT_UNROLL
        for (int i = 0; i < Item::size; ++i) {
            Scalar& entry = user[i / Item::cols * strides.row + i % Item::cols * strides.col];
            (ToDense ? dense[i] : entry) = ToDense ? entry : dense[i];
        }
    }
}

template <class Op>
class Executor {
public:
    static std::size_t run(const KernelArguments& arguments, std::size_t begin, std::size_t end) {
        Executor executor(arguments);
        for (std::size_t first = begin; first < end; first += Tile::width) {
            const bool is_whole = end - first >= Tile::width;
            executor.run_tile(first, is_whole ? Tile::width : static_cast<int>(end - first));
            if constexpr (has_attempt) {
                while (executor.queued_ >= RedoTile::width) executor.redo(RedoTile::width);
            }
        }
        if constexpr (has_attempt) {
            if (executor.queued_ > 0) executor.redo(executor.queued_);
        }
        return executor.failed_;
    }

private:
    using Signature = typename Op::Signature;
    using Scalar = typename Signature::Scalar;
    using Tile = Lanes<Scalar, SPRAT_DEPTH>;
    using RedoTile = Lanes<Scalar, 1>;
    using Pointers = Scalar * [Signature::size];
    static constexpr bool has_attempt = detail::has_attempt<Op>;
    static constexpr int queue_capacity = has_attempt ? Tile::width + RedoTile::width : 1;

    explicit Executor(const KernelArguments& arguments) : arguments_(arguments) {}

    template <class Values>
    SPRAT_HOST_INLINE static void load(const Pointers& items, Values& values) {
        Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
            if constexpr (operand.is_read) load_lanes(items[operand.index], values[operand]);
        });
    }

    template <class Values>
    SPRAT_HOST_INLINE static void store(Values& values, const Pointers& items) {
        Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
            if constexpr (operand.is_written) store_lanes(values[operand], items[operand.index]);
        });
    }

    SPRAT_HOST_INLINE void run_tile(std::size_t first, int count) {
        const bool is_whole = count == Tile::width;
        Pointers items;
        Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
            using Item = typename decltype(operand)::Item;
            const Access& access = arguments_.operands[operand.index];
            if (__builtin_expect(is_whole && access.is_dense, 1)) {
                items[operand.index] = static_cast<Scalar*>(access.data) + first * Item::size;
                return;
            }
            items[operand.index] = buffer_.item(operand, 0);
            if constexpr (operand.is_read) {
                repack<Item, true>(access, first, count, items[operand.index]);
                buffer_.pad(operand, 0, count, Tile::width);
            }
        });

        const std::uint64_t live = ~std::uint64_t{0} >> (64 - count);
        typename Signature::template Values<Tile> values;
        load(items, values);
        math::StatusOf<Tile> status = Status::ok;
        if constexpr (has_attempt) {
            const std::uint64_t rejected = ~values.attempt(op_).bits() & live;
            // Before the store, which may overwrite the inputs.
            if (__builtin_expect(rejected != 0, 0)) enqueue(items, first, rejected);
        } else {
            status = values.call(op_);
            failed_ += __builtin_popcountll(~(status == Status::ok).bits() & live);
        }
        store(values, items);
        status.store(is_whole ? arguments_.status + first : status_);

        if (!is_whole) __builtin_memcpy(arguments_.status + first, status_, count);
        Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
            const Access& access = arguments_.operands[operand.index];
            if constexpr (operand.is_written) {
                if (__builtin_expect(is_whole && access.is_dense, 1)) return;
                repack<typename decltype(operand)::Item, false>(access, first, count,
                                                                items[operand.index]);
            }
        });
    }

    SPRAT_HOST_INLINE void enqueue(const Pointers& items, std::size_t first, std::uint64_t lanes) {
        for (; lanes != 0; lanes &= lanes - 1, ++queued_) {
            const int lane = __builtin_ctzll(lanes);
            queued_items_[queued_] = first + lane;
            Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
                using Item = typename decltype(operand)::Item;
                if constexpr (operand.is_read) {
                    __builtin_memcpy(queue_.item(operand, queued_),
                                     items[operand.index] + lane * Item::size, sizeof(Item));
                }
            });
        }
    }

    /// Gives the last `count` queued items to the call operator.
    __attribute__((noinline)) void redo(int count) {
        queued_ -= count;
        Pointers items;
        Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
            items[operand.index] = queue_.item(operand, queued_);
            if constexpr (operand.is_read) queue_.pad(operand, queued_, count, RedoTile::width);
        });
        typename Signature::template Values<RedoTile> values;
        load(items, values);
        values.call(op_).store(status_);
        store(values, items);

        for (int n = 0; n < count; ++n) {
            const std::size_t item = queued_items_[queued_ + n];
            arguments_.status[item] = status_[n];
            failed_ += status_[n] != Status::ok ? 1 : 0;
            Signature::for_each([&](auto operand) SPRAT_INLINE_LAMBDA {
                if constexpr (operand.is_written) {
                    repack<typename decltype(operand)::Item, false>(
                        arguments_.operands[operand.index], item, 1,
                        queue_.item(operand, queued_ + n));
                }
            });
        }
    }

    ItemBuffer<Signature, Tile::width> buffer_;
    ItemBuffer<Signature, queue_capacity> queue_;
    std::size_t queued_items_[queue_capacity];
    Status status_[Tile::width];
    const KernelArguments& arguments_;
    std::size_t failed_ = 0;
    int queued_ = 0;
    Op op_;
};

}  // namespace sprat::cpu::SPRAT_INSTRUCTION_SET
