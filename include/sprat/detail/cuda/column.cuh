// What a thread of a team sees as its lane.
#pragma once

#include <sprat/detail/teams/tile.hpp>

namespace sprat::detail::cuda {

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
    __device__ T load(teams::Line<T, Team> line) const {
        return line[index];
    }
    template <class T, class Team>
    __device__ void store(teams::Line<T, Team> line, T value) const {
        line.set(index, value);
    }
    template <class T, class Team>
    __device__ void overwrite(teams::Line<T, Team> line, T value) const {
        store(line, value);
    }
    template <class T, class Team>
    __device__ void clear_from(int column, teams::Line<T, Team> line) const {
        if (index >= column) store(line, T(0));
    }
};

/// One of two neighbouring columns of floats. Accesses to both become one.
struct ColumnOfPair : Column {
    int first;
    int offset;

    template <class Team>
    __device__ float load(teams::Line<float, Team> line) const {
        return line.template aligned<8>(first)[offset];
    }
    template <class Team>
    __device__ void store(teams::Line<float, Team> line, float value) const {
        line.template aligned<8>(first).set(offset, value);
    }
};

/// One thread, which takes every column in turn.
struct Member {
    template <class Work>
    __device__ __forceinline__ static void for_lanes(int begin, int end, Work work) {
#pragma unroll 2
        for (int i = begin; i < end; ++i) work(Column{i});
    }

    template <class Work>
    __device__ __forceinline__ static auto sum(int begin, int end, Work work) {
        decltype(work(Column{})) total(0);
        for_lanes(begin, end, [&](Column at) { total += work(at); });
        return total;
    }
};

}  // namespace sprat::detail::cuda
