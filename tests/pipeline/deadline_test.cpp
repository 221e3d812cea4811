#include "pipeline/histogram.hpp"
#include "tests/pipeline/rig.hpp"

namespace sprat::test {

TEST_CASE("a miss is reported once, at the deadline, while the back end or the callback is stuck") {
    const bool sticks_in_callback = GENERATE(false, true);
    std::atomic<int> hook_calls{0};
    std::atomic<std::uint64_t> missed_tag{0};
    PipelineOptions options = Rig::defaults();
    options.on_miss = [&](const FrameId& frame) {
        missed_tag = frame.tag;
        ++hook_calls;
    };
    Rig rig(options);
    if (sticks_in_callback) {
        rig.callback_gate.close();
        rig.launch(1);
        REQUIRE(eventually([&] { return rig.callback_gate.has_waiter(); }));
    } else {
        rig.holds_backend = true;
    }
    CHECK(rig.submit(7) == Reply::ok);
    rig.advance(Rig::deadline);
    CHECK(rig->flush(3 * Rig::deadline) == Reply::timed_out);
    CHECK(rig->statistics().misses == 0);

    rig.advance(1ns);
    CHECK(eventually([&] { return hook_calls == 1; }));
    CHECK(missed_tag == 7);
    CHECK(rig->statistics().late == 0);

    rig.holds_backend = false;
    rig.callback_gate.open();
    CHECK(rig->flush() == Reply::ok);
    CHECK(rig.outcomes().back() == Outcome::late);
    CHECK(rig->statistics().misses == 1);
    CHECK(hook_calls == 1);
}

TEST_CASE("the deadline runs from the capture time, and time spent blocked or filling counts") {
    PipelineOptions options = Rig::defaults();
    options.depth = 1;
    Rig rig(options);
    RuntimeFrame slow = rig->acquire(0);
    std::future<Reply> blocked = rig.submit_from_thread(1);
    REQUIRE(eventually([&] { return rig->statistics().waiting_producers == 1; }));
    rig.advance(2 * Rig::deadline);
    CHECK(slow.submit() == Reply::ok);
    CHECK(blocked.get() == Reply::ok);
    for (const TimePoint captured :
         {rig.now() - Rig::deadline, rig.now() - Rig::deadline - 1ns, TimePoint::min(),
          rig.now() + FrameOptions::max_capture_lead}) {
        CHECK(rig->acquire(0, {0, captured}).submit() == Reply::ok);
    }
    CHECK(rig.delivers(6));
    CHECK(rig.outcomes() == Outcomes{Outcome::late, Outcome::late, Outcome::on_time, Outcome::late,
                                     Outcome::late, Outcome::on_time});
    CHECK(rig->statistics().misses == 4);
}

TEST_CASE("a capture time far in the future is refused") {
    Rig rig(Rig::defaults(), Rig::by_polling);
    const TimePoint wall_clock(std::chrono::system_clock::now().time_since_epoch());
    for (const TimePoint captured :
         {rig.now() + FrameOptions::max_capture_lead + 1ns, wall_clock, TimePoint::max()}) {
        CHECK(rig->acquire(0, {0, captured}).reply() == Reply::captured_in_future);
        CHECK(submit_tagged(*rig, 1, {0, captured}) == Reply::captured_in_future);
        CHECK(process_tagged(*rig, 1, {0, captured}).reply() == Reply::captured_in_future);
    }
    CHECK(rig->statistics().refused == 9);
    CHECK(rig->statistics().accepted == 0);
}

TEST_CASE("drop_overdue skips a frame that is already late, and only such a frame") {
    PipelineOptions options = Rig::defaults();
    options.drop_overdue = true;
    options.depth = 3;
    Rig rig(options);
    rig.holds_backend = true;
    rig.launch(0);
    CHECK(rig.submit(1) == Reply::ok);
    rig.advance(2 * Rig::deadline);
    CHECK(rig.submit(2) == Reply::ok);
    rig.holds_backend = false;
    CHECK(rig.delivers(3));
    CHECK(rig.outcomes() == Outcomes{Outcome::late, Outcome::dropped, Outcome::on_time});
    CHECK(rig.started == 2);
}

TEST_CASE("statistics split a frame's latency into time queued and time computing") {
    Rig rig;
    rig.holds_backend = true;
    RuntimeFrame frame = rig->acquire(0);
    rig.advance(1ms);
    CHECK(frame.submit() == Reply::ok);
    REQUIRE(eventually([&] { return rig.started == 1; }));
    rig.advance(3ms);
    rig.holds_backend = false;
    CHECK(rig.delivers(1));
    const Statistics counts = rig->statistics();
    CHECK(counts.latency.p50 == 4ms);
    CHECK(counts.queued.max == 0ms);
    CHECK(counts.computing.p999 == 3ms);
}

TEST_CASE("percentiles are never under the truth, and at most 3.2% over it") {
    const Duration unit = GENERATE(as<Duration>{}, 1ns, 37ns, 1ms, 1h);
    detail::pipeline::Histogram histogram;
    CHECK(histogram.percentiles().p99 == 0ns);
    for (int i = 1; i <= 1000; ++i) histogram.add(i * unit);
    const Percentiles found = histogram.percentiles();
    for (const auto& [value, rank] :
         {std::pair{found.p50, 500}, {found.p90, 900}, {found.p99, 990}, {found.p999, 999}}) {
        CHECK(value >= rank * unit);
        CHECK(value <= rank * unit * 1.032);
    }
    CHECK(found.max == 1000 * unit);
    histogram.add(Duration::max());
    CHECK(histogram.percentiles().max == Duration::max());
}

}  // namespace sprat::test
