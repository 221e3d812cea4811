// The GPU's teams, for `sprat/cooperative`. A thread keeps the same columns throughout.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <sprat/cooperative/tile.hpp>

namespace sprat::cuda {

/// One thread's column.
struct Column {
    int index;

    __device__ bool is(int column) const { return index == column; }
    __device__ bool is_before(int column) const { return index < column; }
    __device__ bool is_among(std::uint64_t columns) const { return (columns >> index & 1) != 0; }
    __device__ static bool inside() { return true; }
    /// Where a loop over a triangle can start. The threads of a warp run as long as the longest.
    __device__ static int first_if_all_before(int /*column*/) { return 0; }
    template <class Real>
    __device__ Real position() const {
        return static_cast<Real>(index);
    }

    template <class T>
    __device__ static T spread(T value) {
        return value;
    }
    template <class T, class Team>
    __device__ T load(cooperative::Line<T, Team> line) const {
        return line[index];
    }
    template <class T, class Team>
    __device__ void store(cooperative::Line<T, Team> line, T value) const {
        line.set(index, value);
    }
    template <class T, class Team>
    __device__ void overwrite(cooperative::Line<T, Team> line, T value) const {
        store(line, value);
    }
};

/// For matrices of up to `Width` rows and columns. `Threads` is 8, 16 or 32 neighbouring threads of
/// a warp, or 64 for a whole one-dimensional block of at least that many.
template <int Threads, int Width = Threads>
class Team {
public:
    static constexpr int threads = Threads;
    static constexpr int width = Width;
    static constexpr int alignment = 16;
    /// For the columns that a thread holds.
    static constexpr int register_bytes = Threads == Width ? 512 : 0;

    __device__ static void sync() {
        if constexpr (is_block) {
            __syncthreads();
        } else {
            together([](unsigned members) { return __syncwarp(members), 0; });
        }
    }

    __device__ static Column lane(int index) { return {index}; }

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
    __device__ static void put(cooperative::Line<T, Team> line, int i, T value) {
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
        const auto add = [](auto a, auto b) { return a + b; };
        sync();
        return across_warps(in_warp(own(begin, end, work, add), add), add);
    }

    /// Two sums, as the parts of a `Complex`.
    template <class Work>
    __device__ __forceinline__ auto sum_pair(int begin, int end, Work work) const {
        return sum(begin, end, work);
    }

    /// Of values that are not negative.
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

    template <class T, class Real>
    __device__ __forceinline__ void load(const cooperative::Stored<Real>& source,
                                         cooperative::Tile<T, Team> m,
                                         cooperative::RowMap places) const {
        move<true>(source, m, places);
    }

    template <class T, class Real>
    __device__ __forceinline__ void store(cooperative::Tile<T, Team> m,
                                          const cooperative::Stored<Real>& target,
                                          cooperative::RowMap places) const {
        move<false>(target, m, places);
    }

    __device__ static int rank() {
        return static_cast<int>(is_block ? threadIdx.x : threadIdx.x % Threads);
    }

private:
    static constexpr bool is_block = Threads > 32;
    static constexpr int warp_part = is_block ? 32 : Threads;

    /// Threads of a block past the first 64 only wait at the barriers.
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
            value = Width == Threads ? work(at) : combine(value, work(at));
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

    /// Neighbouring threads take entries that are near each other in the user's memory.
    template <bool IsLoad, class T, class Real>
    __device__ __forceinline__ static void move(const cooperative::Stored<Real>& stored,
                                                cooperative::Tile<T, Team> m,
                                                cooperative::RowMap places) {
        const EntryLayout& entries = stored.entries;
        sync();
        if (entries.packing != Packing::none) {
            move_packed<IsLoad>(stored, m, places);
            return sync();
        }
        const bool by_columns = entries.cols == 1 || entries.row_step < entries.col_step;
        const int lines = by_columns ? entries.cols : entries.rows;
        const std::ptrdiff_t line_step = by_columns ? entries.col_step : entries.row_step;
        for_own_lanes(0, by_columns ? entries.rows : entries.cols, [&](Column at) {
            Real* const first =
                stored.data + at.index * (by_columns ? entries.row_step : entries.col_step);
            const auto move_lines = [&](auto place_of) {
                if (IsLoad && __isGlobal(stored.data) && __isShared(m.data))
                    return fetch_strided<T>(first, line_step, lines, stored.is_adjoint, place_of);
                move_strided<IsLoad, T>(first, line_step, lines, stored.is_adjoint, place_of);
            };
            if (by_columns != stored.is_adjoint) {
                move_lines([row = m[places[at.index]]](int line) { return row.from(line); });
            } else {
                move_lines([=](int line) { return m[places[line]].from(at.index); });
            }
        });
        sync();
    }

    /// All the loads are in flight at once.
    template <class T, class Real, class PlaceOf>
    __device__ __forceinline__ static void fetch_strided(const Real* stored, std::ptrdiff_t step,
                                                         int count, bool conjugates,
                                                         PlaceOf place_of) {
#pragma unroll 4
        for (int k = 0; k < count; ++k, stored += step) {
#pragma unroll
            for (int part = 0; part < (math::is_complex<T> ? 2 : 1); ++part)
                __pipeline_memcpy_async(place_of(k).part(part).data, stored + part, sizeof(Real));
        }
        __pipeline_commit();
        __pipeline_wait_prior(0);
        if constexpr (math::is_complex<T>) {
#pragma unroll 4
            for (int k = 0; conjugates && k < count; ++k) *place_of(k).part(1).data *= -1;
        }
    }

    template <bool IsLoad, class T, class Real, class PlaceOf>
    __device__ __forceinline__ static void move_strided(Real* stored, std::ptrdiff_t step,
                                                        int count, bool conjugates,
                                                        PlaceOf place_of) {
        constexpr int batch = 4;
#pragma unroll 1
        for (int first = 0; first < count; first += batch, stored += batch * step) {
            T values[batch];
#pragma unroll
            for (int k = 0; k < batch; ++k) {
                if (first + k >= count) continue;
                values[k] =
                    IsLoad ? *reinterpret_cast<T*>(stored + k * step) : place_of(first + k)[0];
            }
#pragma unroll
            for (int k = 0; k < batch; ++k) {
                if (first + k >= count) continue;
                const T value = conjugates ? math::conjugate(values[k]) : values[k];
                if (IsLoad) place_of(first + k).set(0, value);
                if (!IsLoad) *reinterpret_cast<T*>(stored + k * step) = value;
            }
        }
    }

    template <bool IsLoad, class T, class Real>
    __device__ __noinline__ static void move_packed(cooperative::Stored<Real> stored,
                                                    cooperative::Tile<T, Team> m,
                                                    cooperative::RowMap places) {
#pragma unroll 1
        for (int i = own_start(); i < stored.rows() * stored.cols(); i += Threads) {
            const int row = i / stored.cols();
            const int col = i % stored.cols();
            if (IsLoad) m[places[row]].set(col, stored.template get<T>(row, col));
            if (!IsLoad) stored.set(row, col, m[places[row]][col]);
        }
    }
};

/// The smallest team with a thread for each column.
template <int Size>
using TeamFor = Team<Size <= 8    ? 8
                     : Size <= 16 ? 16
                     : Size <= 32 ? 32
                                  : 64>;

}  // namespace sprat::cuda
