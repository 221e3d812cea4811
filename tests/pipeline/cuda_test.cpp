// A pipeline beside a host program that also uses the GPU.
#include <thread>

#include "tests/pipeline/rig.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/test_kernels.hpp"

namespace sprat::test {

TEST_CASE("while another stream hogs the GPU, misses are reported and no slot is reused",
          "[gpu][concurrent]") {
    PipelineOptions options = options_for_backend(1000);
    options.deadline = 20ms;
    std::atomic<int> own{0};
    RuntimePipeline pipeline(tagged_operation(), options, [&](const RuntimeResult& result) {
        own += is_own_result(result) ? 1 : 0;
    });
    GpuHog hog;
    CHECK(submit_tagged(pipeline, 1000, {1}) == Reply::ok);
    CHECK(submit_tagged(pipeline, 1000, {2}) == Reply::ok);
    CHECK(eventually([&] { return pipeline.statistics().misses == 2; }));
    CHECK(pipeline.try_acquire(1).reply() == Reply::full);
    CHECK(pipeline.flush(20ms) == Reply::timed_out);
    CHECK(own == 0);
    hog.release();
    CHECK(pipeline.flush() == Reply::ok);
    CHECK(own == 2);
    CHECK(pipeline.statistics().late == 2);
    CHECK(pipeline.statistics().free_slots == 2);
}

TEST_CASE("two pipelines run while the host allocates, frees, synchronises and loads kernels",
          "[gpu][concurrent]") {
    std::atomic<bool> is_over{false};
    std::atomic<int> frames{0};
    const auto run_pipeline = [&](std::uint64_t tag) {
        RuntimePipeline pipeline(tagged_operation(), options_for_backend(3000));
        bool is_right = true;
        for (; !is_over; tag += 2, ++frames) {
            const RuntimeResult result = process_tagged(pipeline, 1 + tag * 101 % 3000, {tag});
            is_right = is_right && result.outcome == Outcome::on_time && is_own_result(result);
        }
        return is_right;
    };
    std::future<bool> one = std::async(std::launch::async, run_pipeline, 0);
    std::future<bool> other = std::async(std::launch::async, run_pipeline, 1);
    CHECK(eventually([&] { return frames > 100; }));
    for (int round = 0; round < 50; ++round) {
        const support::DeviceMemory memory = support::allocate_on_device(1 << 22);
        launch_fresh_kernel(nullptr);
        CHECK(cudaDeviceSynchronize() == cudaSuccess);
    }
    is_over = true;
    CHECK(one.get());
    CHECK(other.get());
}

TEST_CASE("a pipeline's whole life does not break a global capture, even on the same thread",
          "[gpu]") {
    cudaStream_t stream = nullptr;
    REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
    launch_fresh_kernel(stream);
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    launch_fresh_kernel(stream);
    {
        RuntimePipeline pipeline(tagged_operation(), options_for_backend(200'000));
        for (std::uint64_t tag = 0; tag < 5; ++tag) {
            const RuntimeResult result = process_tagged(pipeline, 200'000 >> 2 * tag, {tag});
            CHECK((result.outcome == Outcome::on_time && is_own_result(result)));
        }
    }
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    std::size_t nodes = 0;
    cudaGraphGetNodes(graph, nullptr, &nodes);
    CHECK(nodes == 1);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
}

TEST_CASE("a stream priority that the GPU lacks is refused, not clamped", "[gpu]") {
    PipelineOptions options = options_for_backend(10);
    options.gpu = 0;
    options.stream_priority = -1;
    RuntimePipeline urgent(tagged_operation(), options);
    CHECK(is_own_result(process_tagged(urgent, 10, {})));
    options.backend = Backend::automatic;
    options.stream_priority = -100;
    CHECK_THROWS_WITH(RuntimePipeline(tagged_operation(), options), mentions("stream_priority"));
}

}  // namespace sprat::test
