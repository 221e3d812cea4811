// Between items anywhere in memory and the staged form of `LaneBlock`. A run of 16 adjacent bytes
// from each item becomes whole lines by a small transpose; other scalars move one by one.
#pragma once

#include <sprat/cpu/registers.hpp>
#include <sprat/kernel_arguments.hpp>

namespace sprat::cpu::SPRAT_INSTRUCTION_SET {

template <class Scalar>
class Staging {
    using Real = Register<Scalar>;
    static constexpr int width = register_width<Scalar>;
    static constexpr int run = StagingPlan::run_bytes / sizeof(Scalar);

public:
    static void load(const StagingPlan& shared_plan, void* const* addresses, int count,
                     void* staged) {
        const StagingPlan plan = shared_plan;  // No store can alias this copy.
        auto* lines = static_cast<Real*>(staged);
        for (int first = 0; first < count; first += width, lines += plan.lines) {
            Scalar* items[width];
            __builtin_memcpy(items, addresses + first, sizeof items);
            for (int r = 0; r < plan.run_count; ++r) {
                const StagingPlan::Place* const place = plan.places + plan.runs[r];
                Real rows[run];
                SPRAT_UNROLL_INNER
                for (int i = 0; i < run; ++i) {
                    rows[i] = register_of_pieces<Scalar>([&](int piece) SPRAT_INLINE_LAMBDA {
                        return items[piece * run + i] + place->offset;
                    });
                }
                transpose(rows);
                SPRAT_UNROLL_INNER
                for (int i = 0; i < run; ++i) lines[place[i].line] = rows[i];
            }
            const bool is_planar = plan.is_planar && are_adjacent(items);
            for (int s = 0; s < plan.single_count; ++s) {
                const StagingPlan::Place place = plan.places[plan.singles[s]];
                if (is_planar) {
                    __builtin_memcpy(&lines[place.line], items[0] + place.offset, sizeof(Real));
                    continue;
                }
                auto* const line = reinterpret_cast<Scalar*>(&lines[place.line]);
                SPRAT_UNROLL_INNER
                for (int i = 0; i < width; ++i) line[i] = items[i][place.offset];
            }
        }
    }

    /// A null address leaves that item out.
    static void store(const StagingPlan& shared_plan, void* const* addresses, int count,
                      void* staged) {
        const StagingPlan plan = shared_plan;
        const auto* lines = static_cast<const Real*>(staged);
        for (int first = 0; first < count; first += width, lines += plan.lines) {
            Scalar* items[width];
            __builtin_memcpy(items, addresses + first, sizeof items);
            bool is_whole = true;
            SPRAT_UNROLL_INNER
            for (const Scalar* item : items) is_whole &= item != nullptr;
            is_whole ? store_group<true>(plan, lines, items) : store_group<false>(plan, lines, items);
        }
    }

private:
    template <bool IsWhole>
    SPRAT_HOST_INLINE static void store_group(const StagingPlan& plan, const Real* lines,
                                              Scalar* const (&items)[width]) {
        for (int r = 0; r < plan.run_count; ++r) {
            const StagingPlan::Place* const place = plan.places + plan.runs[r];
            const std::ptrdiff_t offset = place->offset;
            Real rows[run];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < run; ++i) rows[i] = lines[place[i].line];
            transpose(rows);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < run; ++i) {
                for_register_pieces<Scalar>(rows[i], [&](int piece, auto bytes) SPRAT_INLINE_LAMBDA {
                    if (Scalar* const item = items[piece * run + i]; IsWhole || item != nullptr)
                        __builtin_memcpy(item + offset, &bytes, sizeof bytes);
                });
            }
        }
        const bool is_planar = IsWhole && plan.is_planar && are_adjacent(items);
        for (int s = 0; s < plan.single_count; ++s) {
            const StagingPlan::Place place = plan.places[plan.singles[s]];
            if (is_planar) {
                __builtin_memcpy(items[0] + place.offset, &lines[place.line], sizeof(Real));
                continue;
            }
            const auto* const line = reinterpret_cast<const Scalar*>(&lines[place.line]);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < width; ++i) {
                if (IsWhole || items[i] != nullptr) items[i][place.offset] = line[i];
            }
        }
    }

    SPRAT_HOST_INLINE static bool are_adjacent(Scalar* const (&items)[width]) {
        for (int i = 1; i < width; ++i) {
            if (items[i] != items[i - 1] + 1) return false;
        }
        return true;
    }

    /// Within each piece, interleaves the low or high halves of two registers, `Unit` lanes at a
    /// time.
    template <int Unit, bool IsHigh>
    struct Zip {
        static constexpr int source(int lane) {
            const int unit = lane % run / Unit;
            return lane / run * run + (IsHigh ? run / 2 : 0) + unit / 2 * Unit + lane % Unit +
                   unit % 2 * width;
        }
    };

    template <int Unit>
    SPRAT_HOST_INLINE static void zip(Real a, Real b, Real& low, Real& high) {
        low = shuffle<Scalar, Zip<Unit, false>>(a, b);
        high = shuffle<Scalar, Zip<Unit, true>>(a, b);
    }

    /// Within each piece.
    SPRAT_HOST_INLINE static void transpose(Real (&rows)[run]) {
        if constexpr (run == 2) {
            zip<1>(rows[0], rows[1], rows[0], rows[1]);
        } else {
            Real pairs[run];
            zip<1>(rows[0], rows[1], pairs[0], pairs[1]);
            zip<1>(rows[2], rows[3], pairs[2], pairs[3]);
            zip<2>(pairs[0], pairs[2], rows[0], rows[1]);
            zip<2>(pairs[1], pairs[3], rows[2], rows[3]);
        }
    }
};

}  // namespace sprat::cpu::SPRAT_INSTRUCTION_SET
