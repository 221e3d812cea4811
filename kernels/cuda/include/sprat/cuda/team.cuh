// The GPU's teams, for `sprat/cooperative`. A thread keeps the same columns throughout.
#pragma once

#include <sprat/cooperative/tile.hpp>

namespace sprat::cuda {

/// One thread's column.
struct Column {
    int index;

    __device__ bool is(int column) const { return index == column; }
    __device__ bool is_before(int column) const { return index < column; }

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
};

/// For matrices of up to `Width` rows and columns. `Threads` is 8, 16 or 32 neighbouring threads of a
/// warp, or 64 for a whole one-dimensional block of at least that many.
template <int Threads, int Width = Threads>
class Team {
public:
    static constexpr int threads = Threads;
    static constexpr int width = Width;
    static constexpr int alignment = 16;

    template <class Work>
    __device__ __forceinline__ void for_lanes(int begin, int end, Work work) const {
        sync();
        visit(begin, end, work);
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
        for (int i = rank(); i < count; i += size()) work(i);
        sync();
    }

    template <class Work>
    __device__ __forceinline__ void once(Work work) const {
        sync();
        if (rank() == 0) work();
        sync();
    }

    template <class Work>
    __device__ __forceinline__ auto sum(int begin, int end, Work work) const {
        const auto add = [](auto a, auto b) { return a + b; };
        return across_warps(in_warp(own(begin, end, work, add), add), add);
    }

    /// Of values that are not negative.
    template <class Work>
    __device__ __forceinline__ auto max(int begin, int end, Work work) const {
        const auto larger = [](auto a, auto b) { return ::max(a, b); };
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
        return ~across_warps(max_in_warp(own(begin, end, key, larger)), larger) & 63;
    }

    template <class Work>
    __device__ __forceinline__ std::uint64_t bits(int begin, int end, Work work) const {
        const auto either = [](std::uint64_t a, std::uint64_t b) { return a | b; };
        std::uint64_t result = 0;
        sync();
#pragma unroll 1
        for (int first = 0; first < Width; first += Threads) {
            const int i = first + rank();
            const std::uint64_t votes = __ballot_sync(mask(), i >= begin && i < end && work(Column{i}));
            result |= is_block ? votes << (threadIdx.x & 32) : (votes & mask()) >> first_lane() << first;
        }
        return across_warps(result, either);
    }

    template <class T, class Real>
    __device__ __forceinline__ void load(const cooperative::Stored<Real>& source,
                                         cooperative::Tile<T, Team> m, cooperative::RowMap places) const {
        move<true>(source, m, places);
    }

    template <class T, class Real>
    __device__ __forceinline__ void store(cooperative::Tile<T, Team> m,
                                          const cooperative::Stored<Real>& target,
                                          cooperative::RowMap places) const {
        move<false>(target, m, places);
    }

    __device__ static int rank() { return static_cast<int>(is_block ? threadIdx.x : threadIdx.x % Threads); }

private:
    static constexpr bool is_block = Threads > 32;
    static constexpr int warp_part = is_block ? 32 : Threads;

    __device__ static int size() { return is_block ? static_cast<int>(blockDim.x) : Threads; }
    __device__ static unsigned first_lane() { return threadIdx.x & (32 - warp_part); }
    __device__ static unsigned mask() { return ~0U >> (32 - warp_part) << first_lane(); }

    __device__ static void sync() {
        if constexpr (is_block) {
            __syncthreads();
        } else {
            __syncwarp(mask());
        }
    }

    __device__ static unsigned leading_bits(float x) { return __float_as_uint(x); }
    __device__ static unsigned leading_bits(double x) { return __double2hiint(x); }

    template <class Work>
    __device__ __forceinline__ static void visit(int begin, int end, Work work) {
#pragma unroll 1
        for (int first = 0; first < Width; first += Threads) {
            if (const int i = first + rank(); i >= begin && i < end) work(Column{i});
        }
    }

    template <class Work, class Combine>
    __device__ __forceinline__ static auto own(int begin, int end, Work work, Combine combine) {
        decltype(work(Column{})) value = 0;
        sync();
        visit(begin, end,
              [&](Column at) { value = Width == Threads ? work(at) : combine(value, work(at)); });
        return value;
    }

    template <class Value, class Combine>
    __device__ __forceinline__ static Value in_warp(Value value, Combine combine) {
#pragma unroll
        for (int distance = warp_part / 2; distance > 0; distance /= 2)
            value = combine(value, __shfl_xor_sync(mask(), value, distance));
        return value;
    }

    __device__ __forceinline__ static unsigned max_in_warp(unsigned value) {
#if __CUDA_ARCH__ >= 800
        if (warp_part == 32) return __reduce_max_sync(mask(), value);
#endif
        return in_warp(value, [](unsigned a, unsigned b) { return ::max(a, b); });
    }

    template <class Value, class Combine>
    __device__ __forceinline__ static Value across_warps(Value value, Combine combine) {
        if constexpr (is_block) {
            Value* const of_warp = static_cast<Value*>(exchange());
            if ((threadIdx.x & ~32U) == 0) of_warp[threadIdx.x / 32] = value;
            sync();
            return combine(of_warp[0], of_warp[1]);
        } else {
            sync();
            return value;
        }
    }

    __device__ __forceinline__ static void* exchange() {
        __shared__ alignas(16) unsigned char words[16];
        return words;
    }

    /// Neighbouring threads take neighbouring entries of the user's memory, several at a time.
    template <bool IsLoad, class T, class Real>
    __device__ __noinline__ static void move(cooperative::Stored<Real> stored,
                                             cooperative::Tile<T, Team> m, cooperative::RowMap places) {
        constexpr int parts = math::is_complex<T> ? 2 : 1;
        constexpr int batch = 8 / parts;
        const EntryLayout& entries = stored.entries;
        const bool by_columns = entries.packing == Packing::none && entries.row_step == parts;
        const int inner = by_columns ? entries.rows : entries.cols;
        const int count = entries.rows * entries.cols;
        const bool is_turned = by_columns != stored.is_adjoint;
        // Exact for the quotients of up to 64×64 entries.
        const unsigned reciprocal = (1U << 20) / inner + 1;
        const auto visit_entry = [&](int i, auto use) {
            const int outer = static_cast<int>(i * reciprocal >> 20);
            const int rest = i - outer * inner;
            use(is_turned ? rest : outer, is_turned ? outer : rest);
        };
        const bool is_contiguous =
            entries.packing == Packing::none &&
            (by_columns ? entries.cols == 1 || entries.col_step == inner * parts
                        : entries.col_step == parts && entries.row_step == inner * parts);
        T* const flat = reinterpret_cast<T*>(stored.data);
        const auto seen = [&](T value) { return stored.is_adjoint ? math::conjugate(value) : value; };
        sync();
        if (is_contiguous && IsLoad) {
#pragma unroll 1
            for (int first = rank(); first < count; first += batch * size()) {
                T values[batch];
#pragma unroll
                for (int k = 0; k < batch; ++k) {
                    if (first + k * size() < count) values[k] = flat[first + k * size()];
                }
#pragma unroll
                for (int k = 0; k < batch; ++k) {
                    if (first + k * size() >= count) break;
                    visit_entry(first + k * size(),
                                [&](int row, int col) { m[places[row]].set(col, seen(values[k])); });
                }
            }
        } else {
#pragma unroll 1
            for (int i = rank(); i < count; i += size()) {
                visit_entry(i, [&](int row, int col) {
                    const auto line = m[places[row]];
                    if (IsLoad) return line.set(col, stored.template get<T>(row, col));
                    if (!is_contiguous) return stored.set(row, col, line[col]);
                    flat[i] = seen(line[col]);
                });
            }
        }
        sync();
    }
};

}  // namespace sprat::cuda
