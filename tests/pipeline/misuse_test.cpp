#include <sprat/pipeline.hpp>
#include <thread>

#include "tests/pipeline/rig.hpp"

namespace sprat::test {
namespace {

/// Whether `get_view` compiles for a named `Holder`, and not for a temporary one.
template <class Holder, class GetView>
constexpr bool needs_a_name(GetView /*get_view*/) {
    return std::is_invocable_v<GetView, Holder&> && std::is_invocable_v<GetView, const Holder&> &&
           !std::is_invocable_v<GetView, Holder> && !std::is_invocable_v<GetView, const Holder>;
}

#define CALLING(call) \
    [](auto&& holder) -> decltype(void(std::forward<decltype(holder)>(holder).call)) {}

}  // namespace

TEST_CASE("a temporary frame or result gives no views") {
    using Op = ops::Invert<float, 2>;
    const std::array verdicts{needs_a_name<Result<Op>>(CALLING(input())),
                              needs_a_name<Result<Op>>(CALLING(output())),
                              needs_a_name<Result<Op>>(CALLING(status())),
                              needs_a_name<RuntimeResult>(CALLING(operand(0))),
                              needs_a_name<Frame<Op>>(CALLING(input())),
                              needs_a_name<Frame<Op>>(CALLING(indices())),
                              needs_a_name<RuntimeFrame>(CALLING(operand(0))),
                              needs_a_name<RuntimeFrame>(CALLING(parameters()))};
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
        CAPTURE(i);
        CHECK(verdicts[i]);
    }
}

TEST_CASE("a result that was moved from is false and has no items") {
    Rig rig(Rig::defaults(), Rig::by_polling);
    std::array<RuntimeResult, 2> sources{rig.process(0), rig.process(1)};
    RuntimeResult target(std::move(sources[0]));
    target = std::move(sources[1]);
    CHECK((target.tag == 1 && target.count > 0 && is_own_result(target)));
    CHECK(rig->statistics().free_slots == 1);
    for (const RuntimeResult& source : sources) {
        CHECK_FALSE(source);
        CHECK(source.count == 0);
        CHECK(source.outcome == Outcome::failed);
    }
}

TEST_CASE("an exception from the callback or a hook is kept, and the next frame is delivered") {
    PipelineOptions options = Rig::defaults();
    options.on_miss = [](const FrameId& /*unused*/) { throw std::bad_alloc(); };
    Rig rig(options);
    rig.in_callback = [](const RuntimeResult& result) {
        if (result.tag == 1) throw std::logic_error("the user's bug");
    };
    CHECK(rig->last_exception() == nullptr);
    for (std::uint64_t tag = 0; tag < 3; ++tag) CHECK(rig.submit(tag) == Reply::ok);
    CHECK(rig.delivers(3));
    CHECK(rig->statistics().exceptions == 1);
    CHECK_THROWS_WITH(std::rethrow_exception(rig->last_exception()), "the user's bug");

    CHECK(rig->acquire(0, {0, rig.now() - 1s}).submit() == Reply::ok);
    CHECK(eventually([&] { return rig->statistics().exceptions == 2; }));
}

TEST_CASE("the callback may submit, flush and stop without deadlock") {
    Rig rig;
    std::vector<Reply> replies;
    rig.in_callback = [&](const RuntimeResult& result) {
        if (result.tag != 0) return;
        replies = {rig.submit(1), rig.submit(2), rig->flush(), rig->stop(), rig.submit(3)};
    };
    CHECK(rig.submit(0) == Reply::ok);
    CHECK(eventually([&] { return rig.tags() == Tags{0, 1}; }));
    CHECK(replies == std::vector{Reply::ok, Reply::would_deadlock, Reply::would_deadlock,
                                 Reply::would_deadlock, Reply::stopped});
}

TEST_CASE("the callback or the miss hook may destroy the pipeline") {
    const bool from_hook = GENERATE(false, true);
    struct Shared {
        std::unique_ptr<RuntimePipeline> pipeline;
        Gate gate;
        std::atomic<int> calls{0};
        std::atomic<bool> was_right{true};
    };
    const auto shared = std::make_shared<Shared>();
    PipelineOptions options = Rig::defaults();
    options.backend = Backend::cpu;
    const auto destroy = [shared] {
        shared->gate.pass();
        ++shared->calls;
        shared->pipeline.reset();
    };
    std::function<void(const RuntimeResult&)> callback;
    if (from_hook) {
        options.on_miss = [destroy](const FrameId& /*unused*/) { destroy(); };
    } else {
        callback = [destroy, shared](const RuntimeResult& result) {
            destroy();
            shared->was_right = is_own_result(result);
        };
    }
    const long owners = shared.use_count();
    shared->pipeline = std::make_unique<RuntimePipeline>(tagged_operation(), options, callback);
    shared->gate.close();
    CHECK(submit_tagged(*shared->pipeline, 5, {0}) == Reply::ok);
    CHECK(submit_tagged(*shared->pipeline, 5, {1}) == Reply::ok);
    shared->gate.open();
    CHECK(eventually([&] { return shared.use_count() == owners; }));
    CHECK(shared->calls == 1);
    CHECK(shared->was_right);
}

TEST_CASE("an abandoned frame returns its slot and leaves no gap; a second submit is refused") {
    Rig rig;
    for (int i = 0; i < 10; ++i) CHECK(rig->acquire(3));
    RuntimeFrame frame = rig->acquire(0);
    frame = rig->acquire(0);
    CHECK(rig->statistics().free_slots == 1);
    CHECK(frame.submit() == Reply::ok);
    CHECK(frame.submit() == Reply::empty_frame);
    CHECK(frame.operand(0).data == nullptr);
    CHECK(RuntimeFrame().submit() == Reply::empty_frame);
    CHECK(rig.delivers(1));
}

TEST_CASE("a frame and a result stay valid after their pipeline is gone") {
    Rig rig(Rig::defaults(), Rig::by_polling);
    const RuntimeResult result = rig.process(3);
    RuntimeFrame frame = rig->acquire(300);
    rig.destroy();
    static_cast<Item*>(frame.operand(0).data)[299] = {1, 2, 3, 4};
    CHECK(frame.submit() == Reply::stopped);
    CHECK(static_cast<Item*>(frame.operand(0).data)[299][3] == 4);
    CHECK(is_own_result(result));
}

TEST_CASE("a frame that does not fit is refused with its cause") {
    Rig rig;
    CHECK(rig.submit(0, forever, 301) == Reply::over_capacity);
    CHECK(rig->acquire(SIZE_MAX).submit() == Reply::over_capacity);
    const std::vector<Item> items(3);
    std::vector<ArrayView> inputs{view(items.data(), 3, Memory::device).array()};
    CHECK(rig->submit(inputs) == Reply::not_host_memory);
    inputs = {view<1, 4>(items[0].elements, 3, Memory::host).array()};
    CHECK(rig->submit(inputs) == Reply::shape_mismatch);
    CHECK(rig->submit({}) == Reply::shape_mismatch);
    CHECK(rig->poll().reply() == Reply::has_callback);
    CHECK(rig.process(0).reply() == Reply::has_callback);
    CHECK(rig->statistics().accepted == 0);
}

TEST_CASE("a producer that took every slot gets would_deadlock only if it is alone") {
    Rig rig;
    const RuntimeFrame first = rig->acquire(1);
    const RuntimeFrame second = rig->acquire(1);
    // It may have handed a frame to another thread.
    CHECK(rig.submit(0, 500ms) == Reply::timed_out);
    rig.is_alone = true;
    CHECK(rig->acquire(1).reply() == Reply::would_deadlock);
}

}  // namespace sprat::test
