// A full pipeline, under each policy.
#include <thread>

#include "tests/pipeline/rig.hpp"

namespace sprat::test {
namespace {

PipelineOptions with_policy(WhenFull policy, int depth) {
    PipelineOptions options = Rig::defaults();
    options.when_full = policy;
    options.depth = depth;
    return options;
}

}  // namespace

TEST_CASE("the producer fills one slot while the other runs, and waits for a third") {
    Rig rig;
    rig.holds_backend = true;
    rig.launch(0);
    rig.launch(1);
    CHECK(rig->try_acquire(1).reply() == Reply::full);
    CHECK(rig.submit(9, 5ms) == Reply::timed_out);
    std::future<Reply> third = rig.submit_from_thread(2);
    CHECK(is_waiting(third));
    rig.holds_backend = false;
    CHECK(third.get() == Reply::ok);
    CHECK(rig.delivers(3));
    CHECK(rig.tags() == Tags{0, 1, 2});
    CHECK(rig->statistics().refused == 2);
}

TEST_CASE("reject refuses new frames behind a stuck callback, and then recovers") {
    Rig rig(with_policy(WhenFull::reject, 2));
    rig.callback_gate.close();
    CHECK(rig.submit(0) == Reply::ok);
    CHECK(rig.submit(1) == Reply::ok);
    for (int i = 0; i < 100; ++i) CHECK(rig.submit(9) == Reply::full);
    rig.callback_gate.open();
    CHECK(rig.delivers(2));
    CHECK(rig.submit(2) == Reply::ok);
    CHECK(rig.delivers(3));
    CHECK(rig->statistics().refused == 100);
}

TEST_CASE("drop_oldest evicts only frames not yet launched, and reports each in order") {
    Rig rig(with_policy(WhenFull::drop_oldest, 3));
    rig.holds_backend = true;
    rig.launch(0);
    for (std::uint64_t tag = 1; tag <= 4; ++tag) CHECK(rig.submit(tag) == Reply::ok);
    rig.holds_backend = false;
    CHECK(rig.delivers(5));
    CHECK(rig.outcomes() == Outcomes{Outcome::on_time, Outcome::dropped, Outcome::dropped,
                                     Outcome::on_time, Outcome::on_time});
}

TEST_CASE("drop_oldest refuses when nothing can be evicted or no outcome can be stored") {
    Rig rig(with_policy(WhenFull::drop_oldest, 3));
    rig.holds_backend = true;
    rig.launch(0);
    {
        const RuntimeFrame second = rig->acquire(1);
        const RuntimeFrame third = rig->acquire(1);
        CHECK(rig.submit(9) == Reply::full);
    }
    std::uint64_t accepted = 1;
    while (accepted < 10'000 && rig.submit(accepted) == Reply::ok) ++accepted;
    CHECK(accepted == PipelineOptions::max_pending);
    rig.holds_backend = false;
    CHECK(rig.delivers(accepted));
    CHECK(rig->statistics().dropped == accepted - 3);
    CHECK(rig.submit(0) == Reply::ok);
}

TEST_CASE("under overload from many producers every loss is reported") {
    const WhenFull policy = GENERATE(WhenFull::block, WhenFull::reject, WhenFull::drop_oldest);
    constexpr std::uint64_t producers = 64;
    constexpr std::uint64_t frames = 40;
    Rig rig(with_policy(policy, 3));
    rig.in_callback = [](const RuntimeResult& /*unused*/) { std::this_thread::sleep_for(20us); };
    std::atomic<std::uint64_t> accepted{0};
    std::vector<std::thread> threads;
    threads.reserve(producers);
    for (std::uint64_t producer = 0; producer < producers; ++producer) {
        threads.emplace_back([&, producer] {
            for (std::uint64_t frame = 0; frame < frames; ++frame) {
                const std::size_t count = (producer * 31 + frame * 17) % 301;
                if (rig.submit(producer * frames + frame, forever, count) == Reply::ok) ++accepted;
            }
        });
    }
    for (int i = 0; i < 20; ++i) CHECK(rig->flush(20s) == Reply::ok);
    for (std::thread& thread : threads) thread.join();

    CHECK(rig.delivers(accepted));
    const Statistics counts = rig->statistics();
    CHECK(counts.accepted + counts.refused == producers * frames);
    if (policy == WhenFull::block) CHECK(counts.on_time == producers * frames);
    std::vector<std::uint64_t> least_next_tag(producers);
    for (const std::uint64_t tag : rig.tags()) {
        REQUIRE(tag >= least_next_tag[tag / frames]);
        least_next_tag[tag / frames] = tag + 1;
    }
}

TEST_CASE("waiting producers get slots in the order that they came") {
    Rig rig(with_policy(WhenFull::block, 1));
    rig.holds_backend = true;
    rig.launch(0);
    std::vector<std::future<Reply>> producers;
    for (std::uint64_t tag = 1; tag <= 4; ++tag) {
        producers.push_back(rig.submit_from_thread(tag));
        REQUIRE(eventually(
            [&] { return rig->statistics().waiting_producers == static_cast<int>(tag); }));
    }
    rig.holds_backend = false;
    CHECK(rig.submit(5) == Reply::ok);
    CHECK(rig.delivers(6));
    CHECK(rig.tags() == Tags{0, 1, 2, 3, 4, 5});
}

TEST_CASE("thousands of short-lived threads never find an idle pipeline full") {
    Rig rig(with_policy(WhenFull::reject, 2));
    for (std::uint64_t tag = 0; tag < 3000; ++tag) {
        REQUIRE(rig.submit_from_thread(tag).get() == Reply::ok);
        REQUIRE(rig->flush() == Reply::ok);
    }
}

TEST_CASE("flush waits only for the frames before it") {
    Rig rig;
    Gate later_frames;
    later_frames.close();
    rig.in_callback = [&](const RuntimeResult& result) {
        if (result.tag > 0) later_frames.pass();
    };
    rig.holds_backend = true;
    rig.launch(0);
    std::atomic<bool> is_flushing{false};
    std::future<Reply> flush = std::async(std::launch::async, [&] {
        is_flushing = true;
        return rig->flush(20s);
    });
    CHECK(eventually([&] { return is_flushing.load(); }));
    CHECK(flush.wait_for(300ms) == std::future_status::timeout);
    rig.launch(1);
    rig.holds_backend = false;
    CHECK(flush.get() == Reply::ok);
    later_frames.open();
    CHECK(rig.delivers(2));
}

}  // namespace sprat::test
