// The GPU's teams, for `detail/teams`. A thread keeps the same columns throughout.
#pragma once

#include <sprat/detail/cuda/column.cuh>
#include <sprat/detail/cuda/product.cuh>
#include <sprat/detail/cuda/signals.hpp>
#include <sprat/detail/cuda/stored_product.cuh>
#include <sprat/detail/cuda/tile_transfer.cuh>

namespace sprat::detail::cuda {

/// For matrices of up to `Width` rows and columns. `Threads` is 8, 16 or 32 neighbouring threads of
/// a warp, or a larger multiple of 32 for a whole one-dimensional block of at least that many.
/// Those past `Width` help with loads, stores and products.
template <int Threads, int Width = Threads>
class Team {
public:
    using Tuning = cuda::Tuning;
    static constexpr int threads = Threads;
    static constexpr int width = Width;
    static constexpr int alignment = 16;
    /// Whether a real product may overwrite one of its factors, since the threads have all of it in
    /// registers before they store any.
    static constexpr bool multiplies_in_place =
        Threads >= 32 && Threads >= Width / 4 * Tuning::blocks_across<Width>;
    /// The registers that a thread has for its columns.
    static constexpr int register_bytes =
        Threads >= Width && Threads <= 64 ? Tuning::column_bytes : 0;
    static constexpr int sure_bytes = portable_shared_bytes;

    /// Rounds up to an odd multiple of the team's share of the banks, which puts the teams of a
    /// warp in different banks of shared memory.
    __host__ __device__ static constexpr int spaced(int bytes) {
        constexpr int share = Threads < 32 ? 4 * Threads : alignment;
        return ((bytes + share - 1) / share | (Threads < 32 ? 1 : 0)) * share;
    }

    using Member = cuda::Member;
    template <class T>
    using Product = cuda::Product<T, Team>;
    template <class T>
    using StoredProduct = cuda::StoredProduct<T, Team>;

    __device__ static void sync() {
        if constexpr (is_block) {
            __syncthreads();
        } else {
            together([](unsigned members) { return __syncwarp(members), 0; });
        }
    }

    template <class Work>
    __device__ __forceinline__ static void for_own_lanes(int begin, int end, Work work) {
#pragma unroll 1
        for (int first = 0; first < Width; first += Threads) {
            if (const int i = first + rank(); i >= begin && i < end) work(Column{i});
        }
    }

    /// Writes a value that all threads have.
    template <class Value>
    __device__ static void put(Value& place, Value value) {
        if (rank() == 0) place = value;
    }
    template <class T>
    __device__ static void put(teams::Line<T, Team> line, int i, T value) {
        if (rank() == 0) line.set(i, value);
    }

    // These three are for normal numbers, and good to two units in the last place.
    template <class T>
    __device__ static T reciprocal(T x) {
        if constexpr (math::is_complex<T>) {
            return math::conjugate(x) * reciprocal(math::squared_magnitude(x));
        } else if constexpr (sizeof x == sizeof(float)) {
            asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
            return x;
        } else {
            T guess;
            asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
            const T error = fma(-x, guess, 1.0);
            return ::isnan(error) ? guess : fma(guess, fma(error, error, error), guess);
        }
    }
    __device__ static float inverse_root(float x) {
        asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    }
    __device__ static double inverse_root(double x) { return ::rsqrt(x); }
    template <class Real>
    __device__ static Real root(Real x) {
        return x * inverse_root(x);
    }

    template <class Work>
    __device__ __forceinline__ void for_lanes(int begin, int end, Work work) const {
        sync();
        for_own_lanes(begin, end, work);
        sync();
    }

    template <class Work>
    __device__ __forceinline__ void for_many_lanes(int begin, int end, Work work) const {
        for_lanes(begin, end, work);
    }

    template <class Work>
    __device__ __forceinline__ void for_each(int count, Work work) const {
        sync();
#pragma unroll 1
        for (int i = own_start(); i < count; i += Threads) work(i);
        sync();
    }

    template <class Work>
    __device__ __forceinline__ void once(Work work) const {
        sync();
        // Blocks that share a multiprocessor then load different schedulers.
        if (rank() == (is_block ? blockIdx.x >> 3 & 32 : 0)) work();
        sync();
    }

    template <class Work>
    __device__ __forceinline__ auto sum(int begin, int end, Work work) const {
        sync();
        return sum_own_pairs(begin, end, work);
    }

    /// As `sum`, with no barrier at its start. The values may be real or `Complex`.
    template <class Work>
    __device__ __forceinline__ static auto sum_own_pairs(int begin, int end, Work work) {
        const auto add = [](auto a, auto b) { return a + b; };
        return across_warps(in_warp(own(begin, end, work, add), add), add);
    }

    /// The largest of some values, which must not be negative.
    template <class Work>
    __device__ __forceinline__ auto max(int begin, int end, Work work) const {
        const auto larger = [](auto a, auto b) { return ::max(a, b); };
        sync();
        auto value = own(begin, end, work, larger);
        if constexpr (sizeof value == sizeof(float)) {
            value = __uint_as_float(max_in_warp(__float_as_uint(value)));
        } else {
            value = in_warp(value, larger);
        }
        return across_warps(value, larger);
    }

    /// The first column whose value, which is not negative, is the largest but for its last bits.
    template <class Work>
    __device__ __forceinline__ int argmax(int begin, int end, Work work) const {
        const auto larger = [](unsigned a, unsigned b) { return ::max(a, b); };
        const auto key = [&](Column at) { return (leading_bits(work(at)) | 63) ^ at.index; };
        const unsigned best = max_in_warp(own(begin, end, key, larger));
        return ~(is_block ? across_warps<1>(best, larger) : best) & 63;
    }

    template <class Work>
    __device__ __forceinline__ std::uint64_t bits(int begin, int end, Work work) const {
        const auto either = [](std::uint64_t a, std::uint64_t b) { return a | b; };
        std::uint64_t result = 0;
        sync();
#pragma unroll 1
        for (int first = 0; first < Width; first += Threads) {
            const int i = first + rank();
            const bool vote = i >= begin && i < end && work(Column{i});
            const std::uint64_t votes =
                together([=](unsigned members) { return __ballot_sync(members, vote); });
            result |=
                is_block ? votes << (threadIdx.x & 32) : (votes & mask()) >> first_lane() << first;
        }
        return across_warps(result, either);
    }

    __device__ __forceinline__ static bool any_member(bool vote) {
        if constexpr (is_block) {
            return __syncthreads_or(vote) != 0;
        } else {
            sync();
            return (together([=](unsigned members) { return __ballot_sync(members, vote); }) &
                    mask()) != 0;
        }
    }

    template <class T, class Real>
    __device__ __forceinline__ void load(const teams::Stored<Real>& source, teams::Tile<T, Team> m,
                                         teams::RowMap places) const {
        start_load(source, m, places);
        end_loads();
    }

    __device__ __forceinline__ static void end_loads() {
        await_fetches();
        sync();
    }

    template <class T, class Real>
    __device__ __forceinline__ void start_load(const teams::Stored<Real>& source,
                                               teams::Tile<T, Team> m,
                                               teams::RowMap places = {}) const {
        sync();
        TileTransfer<true, T, Team>::start(source, m, places, own_start());
    }

    template <class T, class Real>
    __device__ __forceinline__ void store(teams::Tile<T, Team> m, const teams::Stored<Real>& target,
                                          teams::RowMap places) const {
        sync();
        TileTransfer<false, T, Team>::start(target, m, places, own_start());
        sync();
    }

    __device__ static int rank() {
        return static_cast<int>(is_block ? threadIdx.x : threadIdx.x % Threads);
    }

private:
    static constexpr bool is_block = Threads > 32;
    static constexpr int warp_part = is_block ? 32 : Threads;

    /// Threads of a block past the first `Threads` only wait at the barriers.
    __device__ static int own_start() { return is_block && rank() >= Threads ? 1 << 20 : rank(); }
    __device__ static unsigned first_lane() { return threadIdx.x & (32 - warp_part); }
    __device__ static unsigned mask() { return ~0U >> (32 - warp_part) << first_lane(); }

    /// Calls a warp's collective function. With a different mask for each team that takes far
    /// longer, so whichever threads are in step call it as one. That is nearly always the whole
    /// team.
    template <class Collective>
    __device__ __forceinline__ static auto together(Collective collective) {
        if constexpr (warp_part == 32) {
            return collective(~0U);
        } else {
            const unsigned active = __activemask();
            const auto result = collective(active);
            return (~active & mask()) == 0 ? result : when_apart(collective);
        }
    }

    template <class Collective>
    __device__ __noinline__ static auto when_apart(Collective collective) {
        return collective(mask());
    }

    template <class Value>
    __device__ __forceinline__ static Value from_partner(unsigned members, Value value,
                                                         int distance) {
        if constexpr (math::is_complex<Value>) {
            return {from_partner(members, value.real, distance),
                    from_partner(members, value.imag, distance)};
        } else {
            return __shfl_xor_sync(members, value, distance);
        }
    }

    __device__ static unsigned leading_bits(float x) { return __float_as_uint(x); }
    __device__ static unsigned leading_bits(double x) { return __double2hiint(x); }

    template <class Work, class Combine>
    __device__ __forceinline__ static auto own(int begin, int end, Work work, Combine combine) {
        decltype(work(Column{})) value(0);
        for_own_lanes(begin, end, [&](Column at) {
            value = Width <= Threads ? work(at) : combine(value, work(at));
        });
        return value;
    }

    template <class Value, class Combine>
    __device__ __forceinline__ static Value in_warp(Value value, Combine combine) {
        return together([=](unsigned members) {
            Value total = value;
#pragma unroll
            for (int distance = warp_part / 2; distance > 0; distance /= 2)
                total = combine(total, from_partner(members, total, distance));
            return total;
        });
    }

    __device__ __forceinline__ static unsigned max_in_warp(unsigned value) {
#if __CUDA_ARCH__ >= 800
        if (warp_part == 32) return __reduce_max_sync(mask(), value);
        if (warp_part == 16) {
            // Two reductions overlap, and four shuffles do not.
            return together([=](unsigned members) {
                const bool is_first = first_lane() == 0;
                const unsigned of_first = __reduce_max_sync(members, is_first ? value : 0);
                const unsigned of_second = __reduce_max_sync(members, is_first ? 0 : value);
                return is_first ? of_first : of_second;
            });
        }
#endif
        return in_warp(value, [](unsigned a, unsigned b) { return ::max(a, b); });
    }

    template <int Channel = 0, class Value, class Combine>
    __device__ __forceinline__ static Value across_warps(Value value, Combine combine) {
        if constexpr (is_block) {
            auto* const of_warp = static_cast<Value*>(exchange<Channel>());
            if ((threadIdx.x & ~32U) == 0) of_warp[threadIdx.x / 32] = value;
            sync();
            return combine(of_warp[0], of_warp[1]);
        } else {
            sync();
            return value;
        }
    }

    template <int Channel>
    __device__ __forceinline__ static void* exchange() {
        __shared__ alignas(16) unsigned char words[Channel == 0 ? 32 : 8];
        return words;
    }
};

/// The smallest team with a thread for each column.
template <int Size>
using TeamFor = Team<Size <= 8    ? 8
                     : Size <= 16 ? 16
                     : Size <= 32 ? 32
                                  : 64>;

}  // namespace sprat::detail::cuda
