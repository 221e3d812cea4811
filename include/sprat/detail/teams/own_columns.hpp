// A matrix on which each lane works in its own column for a long time. A GPU thread keeps its
// column in registers if it fits; otherwise it stays in its tile.
//
// Both kinds may change lanes and rows beside the range they are given, so callers multiply those
// by zero.
#pragma once

#include <sprat/detail/teams/product.hpp>
#include <type_traits>

namespace sprat::detail::teams {

enum class Order { down, up };

template <class T, class Team>
class InTile {
public:
    static constexpr bool is_in_registers = false;
    static constexpr int height_step = 1;

    SPRAT_INLINE explicit InTile(Tile<T, Team> tile) : tile_(tile) {}

    /// How many coefficients the loops over `size` rows read.
    SPRAT_INLINE static int extent(int size) { return padded(size); }

    SPRAT_INLINE void read(const Team& /*team*/, int /*rows*/, int /*cols*/) const {}
    SPRAT_INLINE void write(const Team& /*team*/, int /*rows*/) const {}

    template <class At>
    SPRAT_INLINE auto get(const At& at, int row) const {
        return at.load(tile_[row]);
    }
    template <class At>
    SPRAT_INLINE auto find(const At& at, int row) const {
        return get(at, row);
    }
    template <class At, class Value>
    SPRAT_INLINE void set(const At& at, int row, Value value) const {
        at.overwrite(tile_[row], value);
    }

    template <class Visit>
    SPRAT_INLINE static void for_quads(int begin, int end, Visit visit) {
        SPRAT_ROLLED
        for (int first = begin & ~3; first < end; first += 4) visit(first);
    }

    /// Visits at least `size` rows, and at most the `extent`.
    template <Order Way, class Visit>
    SPRAT_INLINE static void for_rows(int size, Visit visit) {
        SPRAT_ROLLED
        for (int i = 0; i < padded(size); ++i) visit(Way == Order::down ? i : padded(size) - 1 - i);
    }

    template <class Visit>
    SPRAT_INLINE static void for_all_rows(int size, Visit visit) {
        SPRAT_UNROLL_BY_FOUR
        for (int row = 0; row < size; ++row) visit(row);
    }

    template <bool TakesAnySize = false, class Visit>
    SPRAT_INLINE static void with_height(int size, Visit visit) {
        visit(size);
    }
    SPRAT_INLINE static int height(int size) { return size; }

    SPRAT_INLINE void copy_column(const Team& team, int col, int size, Line<T, Team> line) const {
        team.once([&] { for_all_rows(size, [&](int row) { line.set(row, tile_[row][col]); }); });
    }

    template <class At>
    SPRAT_INLINE void rotate(const At& at, int first, int last, Line<RealOf<T>, Team> cosines,
                             Line<RealOf<T>, Team> sines) const {
        auto carried = get(at, first);
        SPRAT_UNROLL_BY_FOUR
        for (int k = first; k < last; ++k) {
            auto next = get(at, k + 1);
            rotate_pair(at.spread(cosines[k]), at.spread(sines[k]), carried, next);
            set(at, k, carried);
            carried = next;
        }
        set(at, last, carried);
    }

private:
    Tile<T, Team> tile_;
};

/// Every index into the registers is a constant once the loops are unrolled.
template <class T, class Team>
class InRegisters {
public:
    static constexpr bool is_in_registers = true;
    static constexpr int height_step = Team::width > 32 ? 8 : 4;

    SPRAT_INLINE explicit InRegisters(Tile<T, Team> tile) : tile_(tile) {}

    SPRAT_INLINE static int extent(int /*size*/) { return width; }

    /// From the tile, with zeros around it.
    SPRAT_INLINE void read(const Team& team, int rows, int cols) {
        team.for_lanes(0, width, [&](const auto& at) {
            const int own_rows = at.is_before(cols) ? rows : 0;
            for_all_rows(
                width, [&](int row) { rows_[row] = row < own_rows ? at.load(tile_[row]) : T(0); });
        });
    }
    SPRAT_INLINE void write(const Team& team, int rows) const {
        team.for_lanes(0, width, [&](const auto& at) {
            for_all_rows(rows, [&](int row) { at.store(tile_[row], rows_[row]); });
        });
    }

    template <class At>
    SPRAT_INLINE T get(const At& /*at*/, int row) const {
        return rows_[row];
    }
    /// For a row that is not a constant.
    template <class At>
    SPRAT_INLINE T find(const At& /*at*/, int row) const {
        T found(0);
        for_quads(row, row + 1, [&](int first) {
            const auto of_pair = [&](int i) {
                return select((row & 1) == 0, rows_[i], rows_[i + 1]);
            };
            found = select((row & ~3) == first,
                           select((row & 2) == 0, of_pair(first), of_pair(first + 2)), found);
        });
        return found;
    }
    template <class At>
    SPRAT_INLINE void set(const At& /*at*/, int row, T value) {
        rows_[row] = value;
    }

    /// Loads do not move across a branch, so there is one for every few quads.
    template <class Visit>
    SPRAT_INLINE static void for_quads(int begin, int end, Visit visit) {
        SPRAT_UNROLL_INNER
        for (int first = 0; first < width; first += group) {
            if (first + group <= begin || first >= end) continue;
            SPRAT_UNROLL_INNER
            for (int i = 0; i < group; i += 4) visit(first + i);
        }
    }

    template <Order Way, class Visit>
    SPRAT_INLINE static void for_rows(int size, Visit visit) {
        SPRAT_UNROLL_INNER
        for (int done = 0; done < width; done += group) {
            const int first = Way == Order::down ? done : width - group - done;
            if (first >= size) continue;
            SPRAT_UNROLL_INNER
            for (int i = 0; i < group; ++i)
                visit(Way == Order::down ? first + i : first + group - 1 - i);
        }
    }

    /// Rounds `size` up to whole quads.
    template <class Visit>
    SPRAT_INLINE static void for_all_rows(int size, Visit visit) {
        SPRAT_UNROLL_INNER
        for (int first = 0; first < width; first += 4) {
            if (first >= size) continue;
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 4; ++i) visit(first + i);
        }
    }

    /// Calls `visit(height(size))` with a constant, so that its loops need no branch. With
    /// `TakesAnySize`, heights go down to a single step.
    template <bool TakesAnySize = false, int Rows = Team::width, class Visit>
    SPRAT_INLINE static void with_height(int size, Visit visit) {
        if constexpr (Rows > (TakesAnySize ? height_step : least_height)) {
            if (size <= Rows - height_step)
                return with_height<TakesAnySize, Rows - height_step>(size, visit);
        }
        visit(Rows);
    }
    SPRAT_INLINE static int height(int size) {
        return size < least_height ? least_height : (size + height_step - 1) & -height_step;
    }

    SPRAT_INLINE void copy_column(const Team& team, int col, int size, Line<T, Team> line) const {
        team.for_own_lanes(col, col + 1, [&](const auto& /*at*/) {
            for_all_rows(size, [&](int row) { line.set_in_quad(row, rows_[row]); });
        });
        team.sync();
    }

    /// Rotates each row from `first` with the next, up to `last`. The other rotations are the
    /// identity.
    template <class At>
    SPRAT_INLINE void rotate(const At& /*at*/, int first, int last, Line<RealOf<T>, Team> cosines,
                             Line<RealOf<T>, Team> sines) {
        for_quads(first, last, [&](int k) {
            SPRAT_UNROLL_INNER
            for (int i = k; i < k + 4 && i + 1 < width; ++i)
                rotate_pair(cosines.in_quad(i), sines.in_quad(i), rows_[i], rows_[i + 1]);
        });
    }

private:
    static constexpr int width = Team::width;
    static constexpr int group = padded(width / 4);
    static constexpr int least_height = width / 2 + height_step;

    Tile<T, Team> tile_;
    T rows_[width];
};

/// For one of `Count` matrices that a step works on at the same time.
template <class T, class Team, int Count = 1>
using OwnColumns = std::conditional_t<Count * Team::width * sizeof(T) <= Team::register_bytes,
                                      InRegisters<T, Team>, InTile<T, Team>>;

/// Whether a lane reaches its column quickly. If not, as for a GPU thread whose column stays in
/// shared memory, methods that work in blocks are quicker.
template <class T, class Team>
constexpr bool works_column_by_column = OwnColumns<T, Team>::is_in_registers || Team::threads == 1;

/// A sum of products in four parts, whose additions overlap.
template <class Value>
class Sums {
public:
    SPRAT_INLINE void add(int row, Value a, Value b) {
        parts_[row & 3] = multiply_add(a, b, parts_[row & 3]);
    }
    SPRAT_INLINE Value total() const { return (parts_[0] + parts_[1]) + (parts_[2] + parts_[3]); }

private:
    Quad<Value> parts_ = zeros<Value, 4, 1>();
};

/// A lane's entry of vᴴM, over the rows from `begin` to `end`.
template <class At, class T, class Team, class Rows>
SPRAT_INLINE auto combine_rows(const At& at, Line<T, Team> v, const Rows& m, int begin, int end) {
    Sums<decltype(at.spread(T()))> sums;
    m.for_quads(begin, end, [&](int first) {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i)
            sums.add(i, at.spread(conjugate(v.in_quad(first + i))), m.get(at, first + i));
    });
    return sums.total();
}

/// Replaces a lane's entries by `change(row, entry)`.
template <class At, class Rows, class Change>
SPRAT_INLINE void change_column(const At& at, Rows& m, int begin, int end, Change change) {
    m.for_quads(begin, end, [&](int first) {
        decltype(m.get(at, 0)) changed[4];
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i) changed[i] = change((first & ~3) + i, m.get(at, first + i));
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i) m.set(at, first + i, changed[i]);
    });
}

/// Subtracts from a lane's rows `v` times `share(vᴴM)`.
template <class At, class T, class Team, class Rows, class Share>
SPRAT_INLINE void subtract_share(const At& at, Line<T, Team> v, Rows& m, int begin, int end,
                                 Share share) {
    // Shared memory is the bottleneck, so v is read only once if there are registers for it.
    constexpr bool keeps_v = Rows::is_in_registers && OwnColumns<T, Team, 2>::is_in_registers;
    [[maybe_unused]] T kept[keeps_v ? Team::width : 1];
    Sums<decltype(at.spread(T()))> sums;
    m.for_quads(begin, end, [&](int first) {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i) {
            const T entry = v.in_quad(first + i);
            if constexpr (keeps_v) kept[first + i] = entry;
            sums.add(i, at.spread(conjugate(entry)), m.get(at, first + i));
        }
    });
    const auto own = -select(at.inside(), share(sums.total()), at.spread(T(0)));
    change_column(at, m, begin, end, [&](int row, auto entry) {
        if constexpr (keeps_v) {
            return multiply_add(kept[row], own, entry);
        } else {
            return multiply_add(at.spread(v.in_quad(row)), own, entry);
        }
    });
}

}  // namespace sprat::detail::teams
