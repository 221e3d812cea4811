// Real back ends and the real clock.
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <sprat/sprat.hpp>
#include <thread>

#include "support/arena.hpp"
#include "tests/pipeline/rig.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/target.hpp"

namespace sprat::test {

TEST_CASE("frames of any count give the bits of a batch call, with no stale tail",
          "[backend][every_kernel]") {
    constexpr std::size_t capacity = 700;
    for_each_kernel(capacity + 40, [](support::Job& expected) {
        if (has_state(expected)) return;
        add_hard_items(expected);
        targets().back().run(expected);
        RuntimePipeline pipeline(expected.operation(), options_for_backend(capacity));
        std::vector<ArrayView> inputs;
        std::size_t first = 0;
        for (const std::size_t count : {700, 0, 1, 31, 33, 699, 127, 128, 129, 700, 2}) {
            CAPTURE(count);
            expected.inputs(++first, count, inputs);
            const RuntimeResult result = pipeline.process(inputs);
            REQUIRE(result.outcome == Outcome::on_time);
            REQUIRE(result.status().size() == count);
            support::Job actual(expected.operation(), count);
            actual.store_results(result, 0, 0, count);
            CHECK(same_results(expected, first, actual, 0, count));
            CHECK(result.failed_items +
                      std::count(result.status().begin(), result.status().end(), Status::ok) ==
                  count);
        }
        expected.inputs(0, capacity + 1, inputs);
        CHECK(pipeline.process(inputs).reply() == Reply::over_capacity);
    });
}

TEST_CASE("the copying submit takes every layout", "[backend]") {
    for (const ScalarType scalar : scalar_types()) {
        for (const support::Sizes sizes : {support::Sizes{3}, support::Sizes{5, 5, 9}}) {
            const std::optional<support::Job> job = make_job("invert_multiply", scalar, sizes, 700);
            if (!job) continue;
            RuntimePipeline pipeline(job->operation(), options_for_backend(700));
            for (const Layout layout : all_layouts) {
                CAPTURE(scalar, sizes.n, layout);
                const Arena arena(*job, layout);
                support::Job expected = *job;
                arena.load_inputs(expected);
                targets().back().run(expected);
                if (layout == Layout::gathered) leave_out_unmatched(*job, expected);
                const RuntimeResult result =
                    pipeline.process(std::array{arena.views[0], arena.views[1]});
                REQUIRE(result.status().size() == 700);
                support::Job actual = *job;
                actual.store_results(result, 0, 0, 700);
                CHECK(same_results(expected, 0, actual, 0, 700));
            }
        }
    }
}

TEST_CASE("a built-in filter keeps its state in the pipeline", "[backend]") {
    Pipeline pipeline(ops::KalmanUpdate<float, 1, 1>{}, options_for_backend(2));
    std::vector<float> x{0, 0};
    const float one = 1;
    const std::vector<float> z{4};
    const std::vector<std::int32_t> assigned{0, -1};
    CHECK(pipeline.upload<0>(view(x)) == Reply::ok);
    CHECK(pipeline.upload<1>(one_for_all(one, 2)) == Reply::ok);
    for (int frame = 0; frame < 3; ++frame) {
        CHECK(pipeline.process(gather(view(z), assigned), one_for_all(one, 2), one_for_all(one, 2))
                  .skipped_items == 1);
    }
    CHECK(pipeline.download<0>(view(x)) == Reply::ok);
    CHECK(std::abs(x[0] - 3) < 1e-5F);
    CHECK(x[1] == 0);
}

TEST_CASE("a filter in the pipeline gives the bits of a batch call, at any size", "[backend]") {
    constexpr std::size_t count = 37;
    for (const int size : {4, 7, 9, 33}) {
        CAPTURE(size);
        support::Job actual =
            support::generate_job("kalman_update", ScalarType::float32, {size, 3}, count);
        add_hard_items(actual);
        support::Job expected = actual;
        targets().back().run(expected);
        RuntimePipeline pipeline(actual.operation(), options_for_backend(count));
        for (const int state : {0, 1})
            REQUIRE(pipeline.upload(state, actual.operand(state)) == Reply::ok);
        std::vector<ArrayView> inputs;
        actual.inputs(0, count, inputs);
        const RuntimeResult result = pipeline.process(inputs);
        REQUIRE(result.status().size() == count);
        std::copy_n(result.status().data(), count, actual.status().data());
        for (const int state : {0, 1})
            REQUIRE(pipeline.download(state, actual.operand(state)) == Reply::ok);
        CHECK(same_results(expected, 0, actual, 0, count));
    }
}

TEST_CASE("a process call that is retried after timed_out updates state once", "[backend]") {
    Gate gate;
    PipelineOptions options = options_for_backend(1);
    options.depth = 1;
    options.on_ready = [&] { gate.pass(); };
    Pipeline filter(ops::KalmanPredict<float, 1>{}, options);
    std::vector<float> p{0};
    const float one = 1;
    const auto ones = one_for_all(one, 1);
    REQUIRE(filter.upload<0>(view(p)) == Reply::ok);
    REQUIRE(filter.upload<1>(view(p)) == Reply::ok);
    const auto add_one = [&](Duration timeout) {
        return filter.process(ones, ones, {0, std::nullopt, timeout});
    };
    gate.close();
    {
        const auto holds_the_slot = add_one(forever);
        for (int retry = 0; retry < 3; ++retry) CHECK(add_one(1ms).reply() == Reply::timed_out);
    }
    CHECK(add_one(1ms).reply() == Reply::abandoned);
    gate.open();
    REQUIRE(filter.download<1>(view(p)) == Reply::ok);
    CHECK(p[0] == 2);
    CHECK(filter.statistics().accepted == 2);
}

TEST_CASE("a frame's own parameters are checked, however they come", "[backend]") {
    using Op = ops::EighMap<float, 2>;
    const Op good(Map::floor(3));
    const Op bad(GENERATE(Map::floor(NAN), Map::floor(1, -1), Map::floor(1e300), Map::replace(1),
                          Map::replace(1, INFINITY)));
    const std::vector<Matrix<float, 2>> a{{-4, 0, 0, -4}};
    Pipeline pipeline(Op(Map::floor(1)), options_for_backend(1));
    CHECK(pipeline.submit(bad, view(a)) == Reply::bad_parameters);
    CHECK(pipeline.process(bad, view(a)).reply() == Reply::bad_parameters);
    Frame<Op> frame = pipeline.acquire(1);
    frame.input()[0] = a[0];
    frame.set_operation(bad);
    CHECK(frame.submit() == Reply::bad_parameters);
    frame.set_operation(good);
    REQUIRE(frame.submit() == Reply::ok);
    const auto result = pipeline.poll(forever);
    CHECK(std::abs(result.output()[0](0, 0) - 3) < 1e-5F);
    CHECK(pipeline.statistics().refused == 3);

    RuntimePipeline untyped(operation_of(good), options_for_backend(1));
    const std::array views{view(a).array()};
    FrameInputs inputs(views);
    const ops::EighMap<float, 3> other_size;
    for (const void* parameters : std::array<const void*, 2>{&bad, &other_size}) {
        inputs.parameters = parameters;
        CHECK(untyped.submit(inputs) == Reply::bad_parameters);
    }
    CHECK_THROWS_WITH(Pipeline(bad, options_for_backend(1)), mentions("eigh_map: "));
}

TEST_CASE("a transfer behind a stuck callback times out, and one from the callback is refused") {
    Gate gate;
    gate.close();
    const float one = 1;
    Reply from_callback = Reply::ok;
    std::optional<Pipeline<ops::KalmanPredict<float, 1>>> pipeline;
    auto& filter =
        pipeline.emplace(ops::KalmanPredict<float, 1>{}, options_for_backend(1), [&](const auto&) {
            gate.pass();
            if (pipeline) from_callback = pipeline->upload(one_for_all(one, 1));
        });
    CHECK(filter.submit(one_for_all(one, 1), one_for_all(one, 1)) == Reply::ok);
    CHECK(filter.upload(one_for_all(one, 1), {}, 5ms) == Reply::timed_out);
    gate.open();
    CHECK(filter.upload(one_for_all(one, 1)) == Reply::ok);
    CHECK(from_callback == Reply::would_deadlock);
}

TEST_CASE("a flood of frames from several producers keeps every result its own", "[backend]") {
    PipelineOptions options = options_for_backend(20'000);
    options.spin = GENERATE(false, true);
    options.cpu_threads = options.spin ? 1 : 2;
    std::uint64_t own = 0;
    RuntimePipeline pipeline(tagged_operation(), options, [&](const RuntimeResult& result) {
        own += is_own_result(result) ? 1 : 0;
    });
    const auto produce = [&](std::uint64_t first_tag) {
        for (std::uint64_t tag = first_tag; tag < first_tag + 150; ++tag) {
            if (submit_tagged(pipeline, tag * 7919 % 20'001, {tag}) != Reply::ok) return;
            if (tag % 3 == 0 && pipeline.flush() != Reply::ok) return;
        }
    };
    produce(0);
    std::future<void> other = std::async(std::launch::async, produce, 1000);
    produce(2000);
    other.get();
    REQUIRE(pipeline.flush() == Reply::ok);
    CHECK(own == 450);
    CHECK(pipeline.statistics().on_time == 450);
}

TEST_CASE("a producer that stalls near the end of its copy only delays its frame", "[backend]") {
    const auto [size, count] =
        GENERATE(table<int, std::size_t>({{3, 4096}, {3, 50'001}, {9, 5001}, {40, 301}}));
    support::Job expected =
        support::generate_job("invert", ScalarType::float32, {size}, 37).repeated(count + 1);
    targets().back().run(expected);
    RuntimePipeline pipeline(expected.operation(), options_for_backend(count));
    const auto process = [&, count = count](const ArrayView& a, std::size_t first) {
        const RuntimeResult result = pipeline.process(std::array{a});
        CHECK(result.outcome == Outcome::on_time);
        REQUIRE(result.status().size() == count);
        support::Job actual(expected.operation(), count);
        actual.store_results(result, 0, 0, count);
        CHECK(same_results(expected, first, actual, 0, count));
        return result.latency;
    };
    process(expected.operand(0, 1, count), 1);

    // The last pages of the input fault, and the handler takes its time.
    static std::size_t bytes = 0;
    static std::byte* items = nullptr;
    ArrayView a = expected.operand(0, 0, count);
    bytes = count * a.type.bytes();
    items = static_cast<std::byte*>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    a.data = std::memcpy(items, a.data, bytes);
    const std::size_t readable = (bytes / 65536 - 1) * 65536;
    mprotect(items + readable, bytes - readable, PROT_NONE);
    struct sigaction stall{};
    struct sigaction usual{};
    stall.sa_handler = [](int /*signal*/) {
        usleep(20'000);
        mprotect(items, bytes, PROT_READ);
    };
    sigaction(SIGSEGV, &stall, &usual);
    CHECK(process(a, 0) >= 20ms);
    sigaction(SIGSEGV, &usual, nullptr);
    munmap(items, bytes);
}

TEST_CASE("the typed pipeline fills in place, copies any layout and tags results", "[backend]") {
    using Op = ops::InvertMultiply<float, 2, 1>;
    std::vector<float> seen;
    Pipeline pipeline(Op{}, options_for_backend(4), [&](const auto& result) {
        seen.push_back(static_cast<float>(result.tag));
        for (const Vector<float, 2>& x : result.output()) seen.push_back(x[0]);
    });
    Frame<Op> frame = pipeline.acquire(1, {7});
    frame.input<0>()[0] = {2, 0, 0, 1};
    frame.input<1>()[0] = {6, 0};
    CHECK(frame.submit() == Reply::ok);

    const std::array<float, 4> column_major{1, 0, 2, 1};
    const std::vector<Vector<float, 2>> b{{7, 1}, {9, 1}};
    const auto one_for_all = [&](std::size_t count) {
        return view<2, 2>(column_major.data(), count, Memory::host, {0, 1, 2});
    };
    CHECK(pipeline.submit(one_for_all(2), view(b), {8}) == Reply::ok);
    CHECK(pipeline.submit(one_for_all(1), view(b)) == Reply::count_mismatch);
    CHECK(pipeline.flush() == Reply::ok);
    CHECK(seen == std::vector<float>{7, 3, 8, 5, 7});

    Pipeline blocking(ops::Eigh<float, 2>{}, options_for_backend(4));
    const std::vector<Matrix<float, 2>> a{{5, 0, 0, 3}};
    const auto result = blocking.process(view(a));
    CHECK(result.output<0>()[0][0] == 3);
    CHECK(result.output<1>()[0](1, 0) == 1);
    CHECK(result.input()[0][0] == 5);
}

TEST_CASE("default buffers for 4000 items stay under 4 MB", "[backend]") {
    PipelineOptions options;
    options.backend = backend();
    CHECK(options.capacity >= 4000);
    CHECK(Pipeline(ops::InvertMultiply<double, 4>{}, options).buffer_bytes() < 4'000'000);
}

TEST_CASE("at 1 kHz the median latency from the scheduled time is far inside the deadline",
          "[backend][timed]") {
    PipelineOptions options = options_for_backend(200);  // Few enough to keep up under a sanitizer.
    options.deadline = 100ms;
    RuntimePipeline pipeline(tagged_operation(), options, [](const RuntimeResult&) {});
    const TimePoint start = Clock::now();
    for (std::uint64_t frame = 0; frame < 500; ++frame) {
        const TimePoint due = start + frame * 1ms;
        std::this_thread::sleep_until(due);
        REQUIRE(submit_tagged(pipeline, 200, {frame, due}) == Reply::ok);
    }
    REQUIRE(pipeline.flush() == Reply::ok);
    const Statistics counts = pipeline.statistics();
    CHECK(counts.on_time + counts.late == 500);
    CHECK(counts.misses == counts.late);
    CHECK(counts.latency.p50 < 50ms);
}

TEST_CASE("an idle pipeline sleeps", "[backend][timed]") {
    RuntimePipeline pipeline(tagged_operation(), options_for_backend(10));
    CHECK(process_tagged(pipeline, 10, {}));
    const Duration before = processor_time();
    std::this_thread::sleep_for(500ms);
    CHECK(processor_time() - before < 50ms);
}

}  // namespace sprat::test
