// Delivery on the caller's thread.
#include <thread>
#include <tuple>

#include "tests/pipeline/rig.hpp"

namespace sprat::test {

TEST_CASE("the wake hook announces results, which poll returns in order") {
    std::atomic<int> wakes{0};
    PipelineOptions options = Rig::defaults();
    options.on_ready = [&] { ++wakes; };
    Rig rig(options, Rig::by_polling);
    rig.holds_backend = true;
    rig.launch(4);
    rig.launch(5);
    CHECK(rig.poll({}).reply() == Reply::nothing_ready);
    CHECK(rig.poll(2ms).reply() == Reply::nothing_ready);
    CHECK(wakes == 0);
    rig.holds_backend = false;
    CHECK(eventually([&] { return wakes > 0; }));
    CHECK(rig.poll({}).tag == 4);
    CHECK(rig->stop() == Reply::ok);
    rig.advance(2 * Rig::deadline);
    CHECK(rig.poll({}).outcome == Outcome::late);
    CHECK(rig.poll(forever).reply() == Reply::stopped);
}

TEST_CASE("a wait that only the caller could end is given up") {
    Rig rig(Rig::defaults(), Rig::by_polling);
    rig.is_alone = true;
    SECTION("it holds every result") {
        const RuntimeResult first = rig.process(0);
        const RuntimeResult second = rig.process(1);
        CHECK(rig.process(2).reply() == Reply::would_deadlock);
    }
    SECTION("it has never polled") {
        CHECK(rig.submit(0) == Reply::ok);
        CHECK(rig.submit(1) == Reply::ok);
        CHECK(rig.submit(2) == Reply::would_deadlock);
    }
    SECTION("it holds one result and has not polled the other") {
        CHECK(rig.submit(0) == Reply::ok);
        CHECK(rig.submit(1) == Reply::ok);
        const RuntimeResult held = rig.poll();
        CHECK(rig.submit(2) == Reply::would_deadlock);
    }
    SECTION("an earlier frame waits for its poll") {
        CHECK(rig.submit(0) == Reply::ok);
        CHECK(rig.process(1).reply() == Reply::abandoned);
        CHECK(rig.poll().tag == 0);
        CHECK(rig.process(2).tag == 2);
    }
}

TEST_CASE("a producer keeps waiting for a slow consumer on another thread") {
    Rig rig(Rig::defaults(), Rig::by_polling);
    const bool has_polled = GENERATE(false, true);
    if (has_polled) CHECK(rig.poll({}).reply() == Reply::nothing_ready);
    CHECK(rig.submit(0) == Reply::ok);
    CHECK(rig.submit(1) == Reply::ok);
    std::future<Reply> third = rig.submit_from_thread(2);
    CHECK(third.wait_for(500ms) == std::future_status::timeout);
    CHECK(rig.poll().tag == 0);
    CHECK(third.get() == Reply::ok);
}

TEST_CASE("a lone producer keeps waiting while a hook may yet poll") {
    Gate gate;
    gate.close();
    Rig* hooked = nullptr;
    const auto poll_late = [&](const auto&... /*frame*/) {
        gate.pass();
        std::ignore = hooked->poll({});
    };
    PipelineOptions options = Rig::defaults();
    options.depth = 1;
    if (GENERATE(false, true)) {
        options.on_miss = poll_late;
    } else {
        options.on_ready = poll_late;
    }
    Rig rig(options, Rig::by_polling);
    hooked = &rig;
    rig.is_alone = true;
    CHECK(rig.submit(0) == Reply::ok);
    CHECK(rig.submit(1, 500ms) == Reply::timed_out);
    rig.advance(2 * Rig::deadline);
    CHECK(rig.submit(1, 500ms) == Reply::timed_out);
    gate.open();
    CHECK(eventually([&] { return rig.tags() == Tags{0} && rig->statistics().free_slots == 1; }));
}

TEST_CASE(
    "a process call that gives up on its frame says that it was accepted, and the next one works") {
    Rig rig(Rig::defaults(), Rig::by_polling);
    rig.holds_backend = true;
    CHECK(rig.process(0, 5ms).reply() == Reply::abandoned);
    CHECK(rig->statistics().free_slots == 1);
    rig.holds_backend = false;
    CHECK(rig.process(1).tag == 1);
    CHECK(rig->statistics().cancelled == 1);
}

TEST_CASE("threads that process at once, beside one that polls, each get their own results") {
    Rig rig(Rig::defaults(), Rig::by_polling);
    CHECK_FALSE(rig.poll({}));
    std::atomic<int> mistakes{0};
    std::vector<std::future<void>> threads;
    for (std::uint64_t thread = 1; thread <= 6; ++thread) {
        threads.push_back(std::async(std::launch::async, [&, thread] {
            for (std::uint64_t tag = thread * 1000; tag < thread * 1000 + 200; ++tag) {
                const bool is_right =
                    thread == 1 ? rig.submit(tag) == Reply::ok : rig.process(tag).tag == tag;
                if (!is_right) ++mistakes;
            }
        }));
    }
    for (std::uint64_t tag = 1000; tag < 1200; ++tag) CHECK(rig.poll().tag == tag);
    threads.clear();
    CHECK(mistakes == 0);
}

}  // namespace sprat::test
