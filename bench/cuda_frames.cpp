#include <list>
#include <sprat/batch.hpp>

#include "bench/cuda_race.hpp"
#include "bench/frame_timer.hpp"
#include "bench/peers/vendor.hpp"
#include "support/replay.hpp"

namespace sprat::bench {
namespace {

using detail::cuda::check;
using support::Job;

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
        replay_ = std::make_unique<support::Replay>(peers.stream(), [this] { enqueue(); });
    }

    std::string name() const { return routine_.name + (replay_->is_graph() ? ", in a graph" : ""); }
    void verify() const { verify_vendor(routine_, job_); }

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
    support::DeviceMemory pinned() const {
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
            detail::pipeline::copy_items(inputs_[i], up_.get() + peers_.input_offset(i), 0,
                                         job_.count(), detail::pipeline::Caching::bypassed);
        }
        detail::pipeline::finish_copies();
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
    support::DeviceMemory up_;
    support::DeviceMemory down_;
    std::unique_ptr<support::Replay> replay_;
};

}  // namespace

Measurement race_frames(const Problem& problem, Timed what, Peers which) {
    Job job = problem.generate();
    const VendorPeers peers(job, which);
    const auto span = what == Timed::trip ? &FrameTimes::trip_us : &FrameTimes::frame_us;
    std::list<PeerFrame> frames;
    std::vector<Contender> contenders;
    for (const VendorPeers::Routine& routine : peers.routines()) {
        PeerFrame& frame = frames.emplace_back(job, peers, routine);
        contenders.push_back({frame.name(), [&frame, span] { return (frame.run().*span)(); }});
    }
    FrameTimer timer(job, Backend::cuda);
    const auto ours = [&] {
        return what == Timed::filled_frame ? timer.fill_then_submit() : timer.submit();
    };
    Measurement result = race([&] { return (ours().*span)(); }, contenders);
    if (what == Timed::trip) {
        result.limit_us = median_us([&] {
            const FrameTimes times = frames.front().run();
            return times.trip_us() - times.frame_us();
        });
    }
    verify_sprat(job);
    for (const PeerFrame& frame : frames) frame.verify();
    return result;
}

Measurement race_one_core(const Problem& problem) {
    Job on_gpu = problem.generate();
    Job on_cpu = on_gpu;
    const std::vector<ArrayView> operands = on_cpu.operands();
    const auto call = [&] { batch::run(Cpu{}, on_cpu.operation(), operands, on_cpu.status()); };
    FrameTimer timer(on_gpu, Backend::cuda);
    Measurement result = against_one_core(
        race([&] { return timer.submit().trip_us(); }, {{"Sprat", [&] { return time_us(call); }}}));
    verify_sprat(on_gpu);
    verify_sprat(on_cpu);
    return result;
}

}  // namespace sprat::bench
