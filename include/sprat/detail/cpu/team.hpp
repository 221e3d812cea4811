// The CPU's team, for `detail/teams`: one thread, whose SIMD lanes are neighbouring columns.
#pragma once

#include <sprat/detail/cpu/lanes.hpp>
#include <sprat/detail/cpu/product.hpp>
#include <sprat/detail/cpu/tile_transfer.hpp>
#include <sprat/detail/cpu/tuning.hpp>
#include <sprat/detail/teams/tile.hpp>

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

/// `Depth` registers' worth of columns. Stores leave alone those outside a range.
template <class Scalar, int Depth>
class Columns {
public:
    using Real = Lanes<Scalar, Depth>;
    using Mask = typename Real::Mask;

    SPRAT_HOST_INLINE Columns(int first, int begin, int end) : first_(first) {
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) {
            indices_[r] = register_lanes<Scalar>() + (first + r * width);
            inside_.parts[r] = (indices_[r] >= begin) & (indices_[r] < end);
        }
    }

    SPRAT_HOST_INLINE Mask is(int column) const {
        Mask result;
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) result.parts[r] = indices_[r] == column;
        return result;
    }
    SPRAT_HOST_INLINE Mask is_before(int column) const {
        Mask result;
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r) result.parts[r] = indices_[r] < column;
        return result;
    }

    SPRAT_HOST_INLINE Mask is_among(std::uint64_t columns) const {
        using Integer = typename Registers<Scalar>::Integer;
        const auto bits = (IntegerRegister<Scalar>{} + 1) << register_lanes<Scalar>();
        Mask result;
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r)
            result.parts[r] = (bits & static_cast<Integer>(columns >> (first_ + r * width))) != 0;
        return result;
    }

    SPRAT_HOST_INLINE static Real spread(Scalar value) { return value; }
    SPRAT_HOST_INLINE static Complex<Real> spread(Complex<Scalar> value) {
        return {value.real, value.imag};
    }

    template <class T, class Team>
    SPRAT_HOST_INLINE auto load(teams::Line<T, Team> line) const {
        if constexpr (math::is_complex<T>) {
            return Complex<Real>(load(line.part(0)), load(line.part(1)));
        } else {
            Real result;
            SPRAT_UNROLL_INNER
            for (int r = 0; r < Depth; ++r) result.parts[r] = at(line.data + first_)[r].value;
            return result;
        }
    }

    template <class T, class Team, class Value>
    SPRAT_HOST_INLINE void store(teams::Line<T, Team> line, const Value& value) const {
        overwrite(line, select(inside_, value, load(line)));
    }

    template <class T, class Team>
    SPRAT_HOST_INLINE void clear_from(int column, teams::Line<T, Team> line) const {
        overwrite(line, select(inside_ && !is_before(column), spread(T(0)), load(line)));
    }

    /// As `store`, but it may also change the columns outside the range.
    template <class T, class Team, class Value>
    SPRAT_HOST_INLINE void overwrite(teams::Line<T, Team> line, const Value& value) const {
        if constexpr (math::is_complex<T>) {
            overwrite(line.part(0), value.real);
            overwrite(line.part(1), value.imag);
        } else {
            SPRAT_UNROLL_INNER
            for (int r = 0; r < Depth; ++r) at(line.data + first_)[r].value = value.parts[r];
        }
    }

    template <class Wanted>
    SPRAT_HOST_INLINE Real position() const {
        Real result;
        SPRAT_UNROLL_INNER
        for (int r = 0; r < Depth; ++r)
            result.parts[r] = __builtin_convertvector(indices_[r], Register<Scalar>);
        return result;
    }

    SPRAT_HOST_INLINE int first() const { return first_; }
    SPRAT_HOST_INLINE int first_if_all_before(int column) const {
        return first_ + Depth * width <= column ? first_ : 0;
    }
    SPRAT_HOST_INLINE const Mask& inside() const { return inside_; }
    SPRAT_HOST_INLINE IntegerRegister<Scalar> indices() const { return indices_[0]; }

private:
    static constexpr int width = register_width<Scalar>;
    using Unaligned = typename Registers<Scalar>::Unaligned;

    SPRAT_HOST_INLINE static Unaligned* at(Scalar* address) {
        return reinterpret_cast<Unaligned*>(address);
    }

    int first_;
    IntegerRegister<Scalar> indices_[Depth];
    Mask inside_;
};

template <class Entry>
class Team {
    using Scalar = math::RealOf<Entry>;
    /// How many registers of columns leave room for four rows of them.
    static constexpr int max_depth = SPRAT_REGISTER_BYTES == 64 && !math::is_complex<Entry> ? 4 : 2;
    static constexpr int step = register_width<Scalar>;
    using One = Columns<Scalar, 1>;
    using Real = Lanes<Scalar, 1>;

public:
    static constexpr int width = 64;
    static constexpr int alignment = 64;
    static constexpr int threads = 1;
    static constexpr bool multiplies_in_place = false;
    static constexpr int register_bytes = 0;
    /// All of its memory is in one piece, which no other team is near.
    static constexpr int sure_bytes = 1 << 20;
    static constexpr int spaced(int bytes) { return (bytes + alignment - 1) & -alignment; }

    using Tuning = cpu::Tuning;
    using Member = Team;
    template <class T>
    using StoredProduct = Product<T>;

    SPRAT_HOST_INLINE static void sync() {}
    SPRAT_HOST_INLINE static bool any_member(bool vote) { return vote; }

    template <class Work>
    SPRAT_HOST_INLINE void for_own_lanes(int begin, int end, Work work) const {
        for_many_lanes(begin, end, work);
    }

    template <class Value>
    SPRAT_HOST_INLINE static void put(Value& place, Value value) {
        place = value;
    }
    template <class T>
    SPRAT_HOST_INLINE static void put(teams::Line<T, Team> line, int i, T value) {
        line.set(i, value);
    }

    template <class T>
    SPRAT_HOST_INLINE static T reciprocal(T x) {
        return math::reciprocal(x);
    }
    SPRAT_HOST_INLINE static Scalar inverse_root(Scalar x) { return math::sqrt(x) * (1 / x); }
    SPRAT_HOST_INLINE static Scalar root(Scalar x) { return math::sqrt(x); }

    /// Entry (order[i], j) of `to` is entry (i, order[j]) of `from`.
    template <class T>
    SPRAT_HOST_INLINE static void permute(teams::Tile<T, Team> from, int size, const int* order,
                                          teams::Tile<T, Team> to) {
        for (int first = 0; first < size; first += step) {
            IntegerRegister<Scalar> places{};
            for (int i = 0; i < step && first + i < size; ++i) places[i] = order[first + i];
            for (int row = 0; row < size; ++row) {
                for (int part = 0; part < (math::is_complex<T> ? 2 : 1); ++part) {
                    const Register<Scalar> picked =
                        register_pick(from[row].part(part).data, size, places);
                    __builtin_memcpy(to[order[row]].part(part).data + first, &picked,
                                     sizeof picked);
                }
            }
        }
    }

    template <class Work>
    SPRAT_HOST_INLINE void for_lanes(int begin, int end, Work work) const {
        for (int first = begin & -step; first < end; first += step) work(One(first, begin, end));
    }

    /// For long loops, in which registers share their coefficients and hide each other's latency.
    template <class Work>
    SPRAT_HOST_INLINE void for_many_lanes(int begin, int end, Work work) const {
        for (int first = begin & -step; first < end; first += max_depth * step)
            take_columns<max_depth>(first, begin, end, work);
    }

    template <class Work>
    SPRAT_HOST_INLINE void for_each(int count, Work work) const {
        for (int i = 0; i < count; ++i) work(i);
    }

    template <class Work>
    SPRAT_HOST_INLINE void once(Work work) const {
        work();
    }

    template <class Work>
    SPRAT_HOST_INLINE Scalar sum(int begin, int end, Work work) const {
        return reduce(begin, end, work, [](auto a, auto b) { return a + b; });
    }

    template <class Work>
    SPRAT_HOST_INLINE Complex<Scalar> sum_own_pairs(int begin, int end, Work work) const {
        return {sum(begin, end, [&](const One& at) { return work(at).real; }),
                sum(begin, end, [&](const One& at) { return work(at).imag; })};
    }

    /// The largest of some values, which must not be negative.
    template <class Work>
    SPRAT_HOST_INLINE Scalar max(int begin, int end, Work work) const {
        return reduce(begin, end, work, [](auto a, auto b) { return register_max<Scalar>(a, b); });
    }

    /// The first column whose value, which is not negative, is the largest but for its last bits.
    template <class Work>
    SPRAT_HOST_INLINE int argmax(int begin, int end, Work work) const {
        using Keys = IntegerRegister<Scalar>;
        const auto larger = [](Keys a, Keys b) { return a > b ? a : b; };
        Keys best{};
        for_lanes(begin, end, [&](const One& at) {
            const Keys keys = (register_cast<Keys>(work(at).parts[0]) | (width - 1)) ^ at.indices();
            best = larger(best, keys & at.inside().parts[0]);
        });
        const Register<Scalar> folded =
            fold<step / 2>(register_cast<Register<Scalar>>(best), [&](auto a, auto b) {
                return register_cast<Register<Scalar>>(
                    larger(register_cast<Keys>(a), register_cast<Keys>(b)));
            });
        return static_cast<int>(~register_cast<Keys>(folded)[0] & (width - 1));
    }

    template <class Work>
    SPRAT_HOST_INLINE std::uint64_t bits(int begin, int end, Work work) const {
        std::uint64_t result = 0;
        for_lanes(begin, end,
                  [&](const One& at) { result |= (work(at) && at.inside()).bits() << at.first(); });
        return result;
    }

    template <class T>
    __attribute__((noinline)) void load(const teams::Stored<Scalar>& source, teams::Tile<T, Team> m,
                                        teams::RowMap places) const {
        TileTransfer<true, T, Team>(source, m, places).run();
    }

    template <class T>
    SPRAT_HOST_INLINE void start_load(const teams::Stored<Scalar>& source,
                                      teams::Tile<T, Team> m) const {
        load(source, m, {});
    }
    SPRAT_HOST_INLINE static void end_loads() {}

    template <class T>
    __attribute__((noinline)) void store(teams::Tile<T, Team> m,
                                         const teams::Stored<Scalar>& target,
                                         teams::RowMap places) const {
        TileTransfer<false, T, Team>(target, m, places).run();
    }

private:
    template <int Depth, class Work>
    SPRAT_HOST_INLINE static void take_columns(int first, int begin, int end, Work work) {
        if constexpr (Depth > 1) {
            if (first + (Depth - 1) * step >= end)
                return take_columns<Depth - 1>(first, begin, end, work);
        }
        work(Columns<Scalar, Depth>(first, begin, end));
    }

    template <int Distance>
    struct Partner {
        static constexpr int source(int lane) { return lane ^ Distance; }
    };

    template <int Distance, class Combine>
    SPRAT_HOST_INLINE static Register<Scalar> fold(Register<Scalar> x, Combine combine) {
        x = combine(x, shuffle<Scalar, Partner<Distance>>(x, x));
        if constexpr (Distance > 1) x = fold<Distance / 2>(x, combine);
        return x;
    }

    template <class Work, class Combine>
    SPRAT_HOST_INLINE Scalar reduce(int begin, int end, Work work, Combine combine) const {
        Register<Scalar> total{};
        for_lanes(begin, end, [&](const One& at) {
            total = combine(total, select(at.inside(), work(at), Real(0)).parts[0]);
        });
        return fold<step / 2>(total, combine)[0];
    }
};

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET
