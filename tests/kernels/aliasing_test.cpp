// Whatever shares memory, a call is either refused or gives the results of separate arrays.
#include <random>
#include <set>
#include <sprat/sprat.hpp>

#include "kernels/overlap.hpp"
#include "support/arena.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"

namespace sprat::test {
namespace {

/// For each operand, the earlier one whose memory it takes, or itself.
using Sharing = std::vector<std::size_t>;

/// Every way in which inputs can share with each other, and each output with one of them.
std::vector<Sharing> legal_sharings(const Operation& operation) {
    std::vector<Sharing> all{{}};
    const std::vector<Operand>& operands = operation.operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        std::vector<Sharing> longer;
        for (const Sharing& sharing : all) {
            std::set<std::size_t> owners{i};
            for (std::size_t j = 0; j < i; ++j) {
                if (operands[j].role == Role::input && operands[j].type == operands[i].type)
                    owners.insert(sharing[j]);
                if (operands[j].role != Role::input) owners.erase(sharing[j]);
            }
            for (const std::size_t owner : owners) longer.emplace_back(sharing).push_back(owner);
        }
        all = std::move(longer);
    }
    all.erase(std::find_if(all.begin(), all.end(), [](const Sharing& sharing) {
        return std::set(sharing.begin(), sharing.end()).size() == sharing.size();
    }));
    return all;
}

void check_sharing(const support::Job& job, const Sharing& sharing, Layout layout) {
    const auto share = [&](Arena& arena) {
        for (std::size_t i = 0; i < sharing.size(); ++i) arena.views[i] = arena.views[sharing[i]];
    };
    for (const Target& target : targets()) {
        CAPTURE(target.name(), sharing, layout);
        Arena expected(job, layout);
        share(expected);
        support::Job apart = job;
        expected.load_inputs(apart);
        target.run(apart);
        expected.store_results(apart);

        Arena actual(job, layout);
        share(actual);
        target.run(job.operation(), actual.views, actual.status, actual.bytes);
        CHECK((actual.bytes == expected.bytes));
    }
}

std::set<std::ptrdiff_t> scalars_of(const ArrayView& view, const float* base) {
    std::set<std::ptrdiff_t> places;
    for (int i = 0; i < static_cast<int>(view.extent) * view.type.rows * view.type.cols; ++i) {
        const std::ptrdiff_t entry =
            static_cast<const float*>(view.data) - base +
            i / view.type.cols / view.type.rows * view.item_step +
            view.entries().offset(i / view.type.cols % view.type.rows, i % view.type.cols);
        for (int part = 0; part < view.type.parts(); ++part) places.insert(entry + part);
    }
    return places;
}

}  // namespace

TEST_CASE("every legal aliasing of every kernel gives the results of separate arrays",
          "[backend][every_kernel]") {
    constexpr std::array other_layouts{Layout::shifted, Layout::column_major, Layout::member,
                                       Layout::padded,  Layout::planar,       Layout::reversed};
    std::mt19937 random(1);
    for_each_kernel(70, [&](support::Job& job) {
        add_hard_items(job);
        for (const Sharing& sharing : legal_sharings(job.operation())) {
            check_sharing(job, sharing, Layout::dense);
            check_sharing(job, sharing, other_layouts.at(random() % other_layouts.size()));
        }
    });
}

TEST_CASE("a long batch is right in place over A, where B goes by column", "[backend]") {
    for (const char* operation : {"least_squares", "multiply", "invert_multiply"}) {
        for (const ScalarType scalar : scalar_types()) {
            CAPTURE(operation, scalar);
            check_sharing(support::generate_job(operation, scalar, {3}, 1100), {0, 1, 0},
                          Layout::dense);
        }
    }
}

TEST_CASE("two views are said to overlap exactly when they share a number") {
    std::mt19937 random(1);
    const auto between = [&](int low, int high) {
        return std::uniform_int_distribution(low, high)(random);
    };
    const std::vector<float> memory(2000);
    const auto any_view = [&] {
        ArrayView view = ArrayView::dense(
            &memory[between(980, 1020)], between(1, 4),
            {scalar_type(true, between(0, 1) == 1), between(1, 3), between(1, 3)}, Memory::host);
        view.item_step = between(-40, 40);
        view.row_step = between(-12, 12);
        view.col_step = between(-5, 5);
        return view;
    };
    int overlapping = 0;
    for (int round = 0; round < 5000; ++round) {
        const ArrayView a = any_view();
        const ArrayView b = any_view();
        std::set<std::ptrdiff_t> both = scalars_of(a, memory.data());
        std::set<std::ptrdiff_t> shared = scalars_of(b, memory.data());
        both.merge(shared);
        overlapping += static_cast<int>(!shared.empty());
        REQUIRE(overlap(detail::Footprint(a), detail::Footprint(b)) == !shared.empty());
    }
    CHECK(std::clamp(overlapping, 1000, 4000) == overlapping);
}

TEST_CASE("disjoint blocks of one pose may be different operands", "[backend]") {
    constexpr std::size_t count = 100;
    for (const Target& target : targets()) {
        struct {
            Matrix<float, 4> poses[count];
            Status status[count];
        } memory{};
        for (Matrix<float, 4>& pose : memory.poses) pose = identity<float, 4>() * 2.0F;
        const auto corner = view(memory.poses).block<0, 0, 3, 3>().array();
        target.run(operation_of(ops::Eigh<float, 3>{}),
                   {corner, view(memory.poses).block<0, 3, 3, 1>().array(), corner}, memory.status,
                   {reinterpret_cast<std::byte*>(&memory), sizeof memory, Memory::host});
        CHECK(squared_norm(memory.poses[count - 1] -
                           Matrix<float, 4>{1, 0, 0, 2, 0, 1, 0, 2, 0, 0, 1, 2, 0, 0, 0, 2}) == 0);
    }
}

}  // namespace sprat::test
