#include "kernels/cuda/device.hpp"
#include "support/check.hpp"
#include "support/replay.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"
#include "tests/support/test_kernels.hpp"

namespace sprat::test {

TEST_CASE("one-matrix calls in a user's kernel meet the contract", "[gpu]") {
    for_each_kernel(200, [](support::Job& job) {
        add_hard_items(job);
        const support::DeviceJob device(job);
        if (!launch_one_matrix_calls(job.operation(), device)) return;
        device.download(job);
        CHECK(support::worst_error(job) <= support::error_bound(job.operation().name));
    });
}

TEST_CASE("warps and blocks in a user's kernel meet the contract", "[gpu]") {
    for (const auto& [operation, launch] : team_cases()) {
        const ItemType a = operation.operands[0].type;
        support::Job job = support::generate_job(operation.name, a.scalar, {a.cols, a.rows}, 30);
        add_hard_items(job);
        const support::DeviceJob device(job);
        launch(device);
        device.download(job);
        CHECK(support::worst_error(job) <= support::error_bound(operation.name));
        CHECK(job.status()[0] == Status::ok);
        CHECK(job.status()[4] == Status::non_finite);
    }
}

TEST_CASE("with 99 KB of shared memory a block, every result has the same bits",
          "[gpu][every_kernel]") {
    for (const std::string_view operation : operation_names()) {
        for (const ScalarType scalar : scalar_types()) {
            CAPTURE(operation, scalar);
            const std::optional<support::Job> few = make_job(operation, scalar, {max_size}, 1);
            if (!few) continue;
            support::Job roomy = few->repeated(40);
            support::Job tight = roomy;
            Target().run(roomy);
            detail::cuda::limit_shared_memory(true);
            Target().run(tight);
            detail::cuda::limit_shared_memory(false);
            CHECK(tight.status()[39] == Status::ok);
            CHECK(same_results(roomy, 0, tight, 0, 40));
        }
    }
}

TEST_CASE("dependent batch calls can be captured, and each sees the last one's output", "[gpu]") {
    constexpr int calls = 6;
    const int size = GENERATE(3, 12, max_size);
    support::Job expected = support::generate_job("invert", ScalarType::float64, {size}, 7)
                                .repeated(150'000 / size / size);
    support::Job job = expected;
    const support::DeviceJob device(job);
    const std::vector<ArrayView> back{device.operands()[1], device.operands()[0]};
    const detail::pipeline::Stream stream = detail::pipeline::make_stream(0);
    const auto run_chain = [&](bool synchronises) {
        for (int call = 0; call < calls; ++call) {
            batch::run(Cuda{stream.get()}, job.operation(),
                       call % 2 == 0 ? device.operands() : back, device.status());
            if (synchronises) cudaStreamSynchronize(stream.get());
        }
    };
    run_chain(true);
    run_chain(true);
    device.download(expected);

    support::copy_bytes(device.operands()[0].data, job.operand(0).data,
                        job.count() * job.operand(0).type.bytes());
    const support::Replay replay(stream.get(), [&] { run_chain(false); });
    CHECK(replay.is_graph());
    replay.run();
    device.download(job);
    CHECK(same_results(expected, 0, job, 0, job.count()));
}

TEST_CASE("memory that is allocated inside a capture can be an operand", "[gpu]") {
    support::Job job = support::generate_job("invert", ScalarType::float32, {3}, 100);
    const support::DeviceJob device(job);
    const detail::pipeline::Stream stream = detail::pipeline::make_stream(0);
    const support::Replay replay(stream.get(), [&] {
        std::vector<ArrayView> views = device.operands();
        const std::size_t bytes = job.count() * views[1].type.bytes();
        detail::cuda::check(cudaMallocAsync(&views[1].data, bytes, stream.get()), "allocating");
        batch::run(Cuda{stream.get()}, job.operation(), views, device.status());
        cudaMemcpyAsync(device.operands()[1].data, views[1].data, bytes, cudaMemcpyDefault,
                        stream.get());
        cudaFreeAsync(views[1].data, stream.get());
    });
    CHECK(replay.is_graph());
    cudaMemsetAsync(device.operands()[1].data, 0, job.count() * job.operand(1).type.bytes(),
                    stream.get());
    replay.run();
    device.download(job);
    CHECK(support::worst_error(job) <= support::error_bound("invert"));
}

TEST_CASE("a kernel can convert Eigen's matrices", "[gpu]") {
    support::Job job = support::generate_job("invert", ScalarType::float32, {3}, 100);
    const support::DeviceJob device(job);
    launch_inverses_through_eigen(device);
    device.download(job);
    CHECK(support::worst_error(job) <= support::error_bound("invert"));
}

TEST_CASE("a batch call returns while its stream is busy", "[gpu][concurrent]") {
    support::Job job = support::generate_job("eigh", ScalarType::float32, {3}, 1000);
    const support::DeviceJob device(job);
    const detail::pipeline::Stream stream = detail::pipeline::make_stream(0);
    const auto call = [&] {
        batch::run(Cuda{stream.get()}, job.operation(), device.operands(), device.status());
    };
    call();
    cudaStreamSynchronize(stream.get());
    const GpuHog hog;
    call();
    CHECK(cudaStreamQuery(stream.get()) == cudaErrorNotReady);
}

TEST_CASE("ordinary host memory is refused by the GPU, whatever its view says", "[gpu]") {
    support::Job job = support::generate_job("invert", ScalarType::float32, {3}, 10);
    const support::DeviceJob device(job);
    std::vector<ArrayView> views = device.operands();
    views[0].data = job.operand(0).data;
    CHECK_THROWS_WITH(batch::run(Cuda{}, job.operation(), views, device.status()),
                      mentions("'a' is in host memory"));
    CHECK_THROWS_WITH(batch::run(Cuda{}, job.operation(), device.operands(), job.status()),
                      mentions("'status' is in host memory"));
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

}  // namespace sprat::test
