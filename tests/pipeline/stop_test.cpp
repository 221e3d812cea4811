// Shutdown and faults.
#include "tests/pipeline/rig.hpp"

namespace sprat::test {

TEST_CASE("stop drains or cancels as asked, with a slot in every state") {
    const StopMode mode = GENERATE(StopMode::drain, StopMode::cancel);
    PipelineOptions options = Rig::defaults();
    options.depth = 4;
    Rig rig(options);
    rig.holds_backend = true;
    rig.callback_gate.close();
    rig.launch(0);
    rig.launch(1);
    CHECK(rig.submit(2) == Reply::ok);
    RuntimeFrame being_filled = rig->acquire(1);
    std::future<Reply> waiter = rig.submit_from_thread(3);
    REQUIRE(eventually([&] { return rig->statistics().waiting_producers == 1; }));

    CHECK(rig->stop(mode, 5ms) == Reply::timed_out);
    CHECK(waiter.get() == Reply::stopped);
    CHECK(being_filled.submit() == Reply::stopped);
    rig.holds_backend = false;
    REQUIRE(eventually([&] { return rig.callback_gate.has_waiter(); }));
    CHECK(rig->flush(5ms) == Reply::timed_out);
    CHECK(rig->stop(mode, 5ms) == Reply::timed_out);

    const auto stop = [&] { return rig->stop(); };
    std::future<Reply> one = std::async(std::launch::async, stop);
    std::future<Reply> other = std::async(std::launch::async, stop);
    CHECK(is_waiting(one));
    rig.callback_gate.open();
    CHECK(one.get() == Reply::ok);
    CHECK(other.get() == Reply::ok);
    CHECK(rig.outcomes() ==
          Outcomes{Outcome::on_time, Outcome::on_time,
                   mode == StopMode::drain ? Outcome::on_time : Outcome::cancelled});
}

TEST_CASE("the destructor delivers every accepted frame") {
    Rig rig;
    for (std::uint64_t tag = 0; tag < 10; ++tag) CHECK(rig.submit(tag, forever, 300) == Reply::ok);
    rig.destroy();
    CHECK(rig.outcomes() == Outcomes(10, Outcome::on_time));
}

TEST_CASE("a stop that races with producers loses no accepted frame") {
    for (int round = 0; round < 50; ++round) {
        Rig rig;
        std::atomic<std::size_t> accepted{0};
        const auto produce = [&] {
            while (rig.submit(1, forever, 300) == Reply::ok) ++accepted;
        };
        std::future<void> one = std::async(std::launch::async, produce);
        std::future<void> other = std::async(std::launch::async, produce);
        REQUIRE(eventually([&] { return accepted > 0; }));
        CHECK(rig->stop(round % 2 == 0 ? StopMode::drain : StopMode::cancel) == Reply::ok);
        const std::size_t delivered = rig.tags().size();
        one.get();
        other.get();
        CHECK(delivered == accepted);
    }
}

TEST_CASE("after a fault, pending frames fail once, waiters wake and submits are refused") {
    PipelineOptions options = Rig::defaults();
    options.depth = 3;
    Rig rig(options);
    rig.holds_backend = true;
    rig.launch(0);
    rig.launch(1);
    CHECK(rig.submit(2) == Reply::ok);
    std::future<Reply> waiter = rig.submit_from_thread(3);
    CHECK(is_waiting(waiter));
    CHECK(rig->fault().empty());
    rig.fails_running = true;
    CHECK(waiter.get() == Reply::backend_failed);
    CHECK(rig.delivers(3));
    CHECK(rig.outcomes() == Outcomes(3, Outcome::failed));
    CHECK(rig.submit(4) == Reply::backend_failed);
    CHECK(rig->fault() == "the device was lost");
}

TEST_CASE("a failed launch does not cost the frame before it") {
    Rig rig;
    rig.holds_backend = true;
    rig.launch(0);
    rig.fails_launch = true;
    CHECK(rig.submit(1) == Reply::ok);
    REQUIRE(eventually([&] { return !rig->fault().empty(); }));
    rig.holds_backend = false;
    CHECK(rig.delivers(2));
    CHECK(rig.outcomes() == Outcomes{Outcome::on_time, Outcome::failed});
}

}  // namespace sprat::test
