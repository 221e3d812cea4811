// Between items anywhere in memory and the staged form of `LaneBlock`. Adjacent scalars move in
// runs, and the rest one by one.
#pragma once

#include <sprat/detail/cpu/runs.hpp>
#include <sprat/detail/kernel_arguments.hpp>

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

template <class Scalar>
class Staging {
    using Real = Register<Scalar>;
    static constexpr int width = register_width<Scalar>;
    static constexpr int run = Runs<Scalar>::length;
    static_assert(run * sizeof(Scalar) == StagingPlan::run_bytes);

public:
    static void load(const StagingPlan& shared_plan, void* const* addresses, int count,
                     void* staged) {
        const StagingPlan plan = shared_plan;  // No store can alias this copy.
        auto* lines = static_cast<Real*>(staged);
        for (int first = 0; first < count; first += width, lines += plan.lines) {
            Scalar* items[width];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < width; ++i) items[i] = static_cast<Scalar*>(addresses[first + i]);
            for (int r = 0; r < plan.run_count; ++r) {
                const StagingPlan::Place* const place = plan.places + plan.runs[r];
                prefetch_share(plan, items[width - 1], r);
                Real rows[run];
                Runs<Scalar>::load([&](int lane)
                                       SPRAT_INLINE_LAMBDA { return items[lane] + place->offset; },
                                   rows);
                SPRAT_UNROLL_INNER
                for (int i = 0; i < run; ++i) lines[place[i].line] = rows[i];
            }
            const bool is_planar = plan.item_step == 1 && are_adjacent(items);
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
            SPRAT_UNROLL_INNER
            for (int i = 0; i < width; ++i) items[i] = static_cast<Scalar*>(addresses[first + i]);
            bool is_whole = true;
            SPRAT_UNROLL_INNER
            for (const Scalar* item : items) is_whole &= item != nullptr;
            is_whole ? store_group<true>(plan, lines, items)
                     : store_group<false>(plan, lines, items);
        }
    }

private:
    template <bool IsWhole>
    SPRAT_HOST_INLINE static void store_group(const StagingPlan& plan, const Real* lines,
                                              Scalar* const (&items)[width]) {
        for (int r = 0; r < plan.run_count; ++r) {
            const StagingPlan::Place* const place = plan.places + plan.runs[r];
            const std::ptrdiff_t offset = place->offset;
            if (IsWhole) prefetch_share(plan, items[width - 1], r);
            Real rows[run];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < run; ++i) rows[i] = lines[place[i].line];
            Runs<Scalar>::store(rows, [&](int lane, const auto& bytes) SPRAT_INLINE_LAMBDA {
                if (IsWhole || items[lane] != nullptr)
                    __builtin_memcpy(items[lane] + offset, &bytes, sizeof bytes);
            });
        }
        const bool is_planar = IsWhole && plan.item_step == 1 && are_adjacent(items);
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

    /// A group is read across its items, which the processor cannot follow. So each run asks for as
    /// many bytes of the next group, in order.
    SPRAT_HOST_INLINE static void prefetch_share(const StagingPlan& plan, const Scalar* last_item,
                                                 int run_index) {
        constexpr int share = run * sizeof(Real);
        const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(last_item) +
                                     plan.item_step * sizeof(Scalar) + run_index * share;
        SPRAT_UNROLL_INNER
        for (int i = 0; i < share; i += LaneBlock::max_line_bytes)
            __builtin_prefetch(reinterpret_cast<const void*>(start + i), 0, 2);
    }

    SPRAT_HOST_INLINE static bool are_adjacent(Scalar* const (&items)[width]) {
        for (int i = 1; i < width; ++i) {
            if (items[i] != items[i - 1] + 1) return false;
        }
        return true;
    }
};

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET
