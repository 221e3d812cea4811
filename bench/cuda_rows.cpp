#include <list>
#include <sprat/batch.hpp>

#include "bench/frame_timer.hpp"
#include "bench/peers/vendor.hpp"
#include "bench/replay.hpp"

namespace sprat::bench {
namespace {

using cuda::check;
using demo::Job;

/// A vendor routine between one upload and one download of pinned memory.
class PeerFrame {
public:
    PeerFrame(const Job& job, const VendorPeers& peers, const VendorPeers::Routine& routine)
        : job_(job),
          peers_(peers),
          routine_(routine),
          info_(job.count()),
          up_(pinned()),
          down_(pinned()) {
        job_.inputs(0, job_.count(), inputs_);
        copy_in();
        replay_ = std::make_unique<Replay>(peers.stream(), [this] { enqueue(); });
    }

    std::string name() const { return routine_.name + (replay_->is_graph() ? ", in a graph" : ""); }
    const Job& job() const { return job_; }

    FrameTimes run() {
        FrameTimes times;
        times.begun = Clock::now();
        copy_in();
        times.copied_in = Clock::now();
        replay_->run();
        times.delivered = Clock::now();
        for (std::size_t i = 0; i < routine_.results.size(); ++i) {
            const bool is_info = i + 1 == routine_.results.size();
            std::memcpy(is_info ? info_.data() : job_.operand(inputs_.size() + i).data,
                        down_.get() + routine_.results[i], result_bytes(i));
        }
        times.read = Clock::now();
        return times;
    }

private:
    demo::DeviceMemory pinned() const {
        void* memory = nullptr;
        check(cudaMallocHost(&memory, peers_.block_bytes()), "allocating");
        return {static_cast<std::byte*>(memory), cudaFreeHost};
    }

    std::size_t result_bytes(std::size_t i) const {
        const bool is_info = i + 1 == routine_.results.size();
        return job_.count() *
               (is_info ? sizeof(int) : job_.operand(inputs_.size() + i).type.bytes());
    }

    void copy_in() {
        for (std::size_t i = 0; i < inputs_.size(); ++i) {
            pipeline::copy_items(inputs_[i], up_.get() + peers_.input_offset(i), 0, job_.count(),
                                 Backend::cuda);
        }
        pipeline::finish_copies();
    }

    void enqueue() const {
        const std::size_t first = peers_.input_offset(0);
        check(cudaMemcpyAsync(peers_.device_block() + first, up_.get() + first,
                              peers_.input_offset(inputs_.size()) - first, cudaMemcpyHostToDevice,
                              peers_.stream()),
              "uploading");
        routine_.enqueue();
        const std::vector<std::size_t>& results = routine_.results;
        const auto [lowest, highest] = std::minmax_element(results.begin(), results.end());
        check(cudaMemcpyAsync(down_.get() + *lowest, peers_.device_block() + *lowest,
                              *highest + result_bytes(highest - results.begin()) - *lowest,
                              cudaMemcpyDeviceToHost, peers_.stream()),
              "downloading");
    }

    Job job_;
    const VendorPeers& peers_;
    const VendorPeers::Routine& routine_;
    std::vector<ArrayView> inputs_;
    std::vector<int> info_;
    demo::DeviceMemory up_;
    demo::DeviceMemory down_;
    std::unique_ptr<Replay> replay_;
};

template <FrameTimes (FrameTimer::*Submit)(), double (FrameTimes::*Span)() const>
Measurement measure_frames(const Problem& problem) {
    Job job = problem.generate();
    const VendorPeers peers(job);
    std::list<PeerFrame> frames;
    std::vector<Contender> contenders;
    for (const VendorPeers::Routine& routine : peers.routines()) {
        PeerFrame& frame = frames.emplace_back(job, peers, routine);
        contenders.push_back({frame.name(), [&frame] { return (frame.run().*Span)(); }});
    }
    FrameTimer timer(job, Backend::cuda);
    Measurement result = race([&] { return ((timer.*Submit)().*Span)(); }, contenders);
    verify_sprat(job);
    for (const PeerFrame& frame : frames) verify_peer(frame.name(), frame.job());
    return result;
}

/// A whole trip through the GPU, against Sprat's own batch call on one core.
Measurement measure_against_cpu(const Problem& problem) {
    Job on_gpu = problem.generate();
    Job on_cpu = on_gpu;
    const std::vector<ArrayView> operands = on_cpu.operands();
    const auto call = [&] { batch::run(Cpu{}, on_cpu.operation(), operands, on_cpu.status()); };
    FrameTimer timer(on_gpu, Backend::cuda);
    Measurement result = race([&] { return timer.submit().trip_us(); },
                              {{"Sprat on one core", [&] { return time_us(call); }}});
    verify_sprat(on_gpu);
    verify_sprat(on_cpu);
    return result;
}

Measurement measure_chain(const Problem& problem) {
    constexpr int pairs = 50;
    Job job = problem.generate();
    Job theirs = job;
    const demo::DeviceJob device(job);
    const VendorPeers peers(job);
    const std::vector<ArrayView> back{device.operands()[1], device.operands()[0]};
    const Replay ours(peers.stream(), [&] {
        for (int call = 0; call < 2 * pairs; ++call) {
            batch::run(Cuda{peers.stream()}, job.operation(),
                       call % 2 == 0 ? device.operands() : back, device.status());
        }
    });
    const Replay peer(peers.stream(), [&] {
        for (int pair = 0; pair < pairs; ++pair) peers.enqueue_two_inversions();
    });
    const VendorPeers::Routine& routine = peers.routines()[0];
    Measurement result = race([&] { return time_us([&] { ours.run(); }); },
                              {{routine.name, [&] { return time_us([&] { peer.run(); }); }}});
    device.download(job);
    verify_sprat(job);
    const std::size_t bytes = job.count() * job.operand(0).type.bytes();
    demo::copy_bytes(theirs.operand(0).data, peers.device_block() + peers.input_offset(0), bytes);
    peers.download(routine, theirs);
    verify_peer(routine.name, theirs);
    return result;
}

/// Resident data, against cuBLAS or cuSOLVER. Some of their routines destroy the inputs, so every
/// call follows a copy, whose time is then taken off.
Measurement measure_against_vendor(const Problem& problem) {
    const int calls = problem.size <= 8 ? 40 : problem.size <= 24 ? 10 : 2;
    Job job = problem.generate();
    const Job theirs =
        problem.other == problem.size
            ? job
            : Problem{"svd_full", problem.scalar, problem.size, problem.count, problem.other}
                  .generate();
    const demo::DeviceJob device(job);
    const VendorPeers peers(theirs);
    const auto repeated = [&](const std::function<void()>& enqueue) {
        return std::make_shared<Replay>(peers.stream(), [=] {
            for (int call = 0; call < calls; ++call) enqueue();
        });
    };
    const auto per_call = [&](const Replay& replay) {
        return time_us([&] { replay.run(); }) / calls;
    };
    const auto ours = repeated([&] {
        batch::run(Cuda{peers.stream()}, job.operation(), device.operands(), device.status());
    });
    const auto copies = repeated([&] { peers.restore_inputs(); });
    std::vector<Contender> contenders;
    for (const VendorPeers::Routine& routine : peers.routines()) {
        const auto calls_and_copies = repeated([&] {
            peers.restore_inputs();
            routine.enqueue();
        });
        peers.download(routine, theirs);
        verify_peer(routine.name, theirs);
        contenders.push_back({routine.name, [&, calls_and_copies] {
                                  return per_call(*calls_and_copies) - per_call(*copies);
                              }});
    }
    Measurement result = race([&] { return per_call(*ours); }, contenders);
    device.download(job);
    verify_sprat(job);
    return result;
}

/// Resident data, against a copy that moves as many bytes.
template <bool IsColumnMajor>
Measurement measure_batch(const Problem& problem) {
    constexpr int calls = 10;
    Job job = problem.generate();
    const demo::DeviceJob device(job);
    std::size_t bytes = job.count();
    for (const ArrayView& view : job.operands()) bytes += view.count() * view.type.bytes();
    const demo::DeviceMemory source = demo::allocate_on_device(bytes / 2);
    const demo::DeviceMemory target = demo::allocate_on_device(bytes / 2);
    const pipeline::Stream stream = pipeline::make_stream(0);
    const auto per_call = [&](const auto& enqueue) {
        return time_us([&] {
                   for (int call = 0; call < calls; ++call) enqueue();
                   check(cudaStreamSynchronize(stream.get()), "waiting");
               }) /
               calls;
    };
    const std::vector<ArrayView> operands =
        IsColumnMajor ? as_column_major(device.operands()) : device.operands();
    const auto compute = [&] {
        batch::run(Cuda{stream.get()}, job.operation(), operands, device.status());
    };
    const auto copy = [&] {
        check(cudaMemcpyAsync(target.get(), source.get(), bytes / 2, cudaMemcpyDeviceToDevice,
                              stream.get()),
              "copying");
    };
    Measurement result = race([&] { return per_call(compute); },
                              {{"device copy of as many bytes", [&] { return per_call(copy); }}});
    device.download(job);
    verify_sprat(job, IsColumnMajor);
    return result;
}

}  // namespace

std::vector<Row> cuda_rows() {
    constexpr ScalarType f32 = ScalarType::float32;
    constexpr ScalarType f64 = ScalarType::float64;
    constexpr auto frame = measure_frames<&FrameTimer::submit, &FrameTimes::frame_us>;
    constexpr auto filled = measure_frames<&FrameTimer::fill_then_submit, &FrameTimes::frame_us>;
    constexpr auto trip = measure_frames<&FrameTimer::submit, &FrameTimes::trip_us>;
    std::vector<Row> rows;
    for (const char* operation : {"invert", "invert_multiply", "eigh"}) {
        for (const ScalarType scalar : {f32, f64}) {
            for (const int size : {3, 4}) {
                rows.push_back(make_row("cuda/frame", {operation, scalar, size, 4000}, frame));
            }
        }
        rows.push_back(make_row("cuda/filled_frame", {operation, f32, 3, 4000}, filled));
        for (const std::size_t count : {100, 4000, 100'000}) {
            rows.push_back(make_row("cuda/trip", {operation, f32, 3, count}, trip));
        }
        rows.push_back(make_row("cuda/batch", {operation, f32, 3, 1 << 24}, measure_batch<false>));
        rows.push_back(
            make_row("cuda/column_major", {operation, f32, 3, 1 << 24}, measure_batch<true>));
        rows.push_back(make_row("cuda/batch", {operation, f64, 4, 1 << 21}, measure_batch<false>));
        for (const int size : {6, 7, 8})
            rows.push_back(make_row("cuda/frame", {operation, f32, size, 4000}, frame));
    }
    rows.push_back(
        make_row("cuda/frame", {"eigh_transform", ScalarType::complex64, 3, 4000}, frame));
    for (const int size : {3, 4, 6})
        rows.push_back(make_row("cuda/frame", {"svd", f32, size, 4000}, frame));
    rows.push_back(make_row("cuda/batch", {"svd", f32, 3, 1 << 24}, measure_batch<false>));
    rows.push_back(make_row("cuda/batch", {"svd", f64, 7, 4000, 5}, measure_against_vendor));
    for (const ScalarType scalar : {f32, f64})
        rows.push_back(make_row("cuda/batch", {"eigh", scalar, 64, 500}, measure_against_vendor));
    rows.push_back(make_row("cuda/frame", {"eigh", f32, 64, 500}, frame));
    for (const Problem& problem : every_size(4000)) {
        rows.push_back(make_row("cuda/batch", problem, measure_against_vendor));
        if (problem.size == 9 || problem.size == 32 || problem.size == 33) {
            rows.push_back(make_row("cuda/batch", {problem.operation, f64, problem.size, 4000},
                                    measure_against_vendor));
        }
    }
    rows.push_back(make_row("cuda/chain", {"invert", f32, 3, 4000}, measure_chain));
    for (Problem problem : {Problem{"invert_multiply", f32, 3, 0}, Problem{"eigh", f32, 3, 0},
                            Problem{"eigh", f64, 3, 0}, Problem{"eigh", f32, 4, 0}}) {
        for (const std::size_t count : {250, 500, 1000, 2000, 4000, 16'000, 64'000, 1'000'000}) {
            problem.count = count;
            rows.push_back(make_row("cuda/against_cpu", problem, measure_against_cpu));
        }
    }
    return rows;
}

}  // namespace sprat::bench
