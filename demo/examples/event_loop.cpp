// A node whose one thread must never block, as under a ROS 2 executor: `try_acquire` in the
// sensor's callback, a wake hook, and `poll` when the executor is woken.
//
//   sprat-event-loop [--backend B]
//
// Here the executor is a loop over two file descriptors. In rclcpp, `on_scan` is a subscription's
// callback, the wake hook triggers an rclcpp::GuardCondition, and its Waitable calls `on_wake`.
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <cstdio>
#include <sprat/sprat.hpp>

#include "demo/examples/example.hpp"

namespace {

using Covariance = sprat::Matrix<float, 3>;

class NormalsNode {
public:
    int published = 0;
    int skipped = 0;
    int wrong = 0;

    /// `wake` is called on Sprat's thread.
    NormalsNode(sprat::Backend backend, const std::function<void()>& wake)
        : pipeline_({}, options(backend, wake)) {}

    void on_scan(std::uint64_t number, const std::vector<Covariance>& scan,
                 sprat::TimePoint stamp) {
        auto frame = pipeline_.try_acquire(scan.size(), {number, stamp});
        if (frame.reply() == sprat::Reply::full) {
            ++skipped;  // A newer scan will be worth more than this one.
            return;
        }
        require(frame.reply());
        std::copy(scan.begin(), scan.end(), frame.input<0>().begin());
        require(frame.submit());
    }

    void on_wake() {
        while (const auto result = pipeline_.poll()) {
            ++published;
            if (result.output().empty() || result.output()[0][result.tag % 3] != 1) ++wrong;
        }
    }

private:
    static sprat::PipelineOptions options(sprat::Backend backend,
                                          const std::function<void()>& wake) {
        sprat::PipelineOptions chosen;
        chosen.backend = backend;
        chosen.on_ready = wake;
        return chosen;
    }

    sprat::Pipeline<sprat::ops::SmallestEigenvector<float, 3>> pipeline_;
};

/// A wall that faces along another axis in each scan.
std::vector<Covariance> scan_number(int number) {
    Covariance wall = sprat::identity<float, 3>();
    wall(number % 3, number % 3) = 0.001F;
    return {4000, wall};
}

int run(const ExampleSettings& settings) {
    constexpr int scans = 200;
    const int sensor = timerfd_create(CLOCK_MONOTONIC, 0);
    const int guard = eventfd(0, 0);
    const itimerspec every_5_ms{{0, 5'000'000}, {0, 5'000'000}};
    if (guard < 0 || timerfd_settime(sensor, 0, &every_5_ms, nullptr) != 0)
        throw sprat::Error("the event loop cannot be set up");

    NormalsNode node(settings.backend, [guard] { eventfd_write(guard, 1); });
    std::array<pollfd, 2> events{{{sensor, POLLIN, 0}, {guard, POLLIN, 0}}};
    const auto has_fired = [&](int index) {
        eventfd_t times = 0;
        return (events[index].revents & POLLIN) != 0 && eventfd_read(events[index].fd, &times) == 0;
    };
    for (int number = 0; node.published + node.skipped < scans;) {
        if (poll(events.data(), events.size(), -1) < 0) continue;
        if (has_fired(1)) node.on_wake();
        if (has_fired(0) && number < scans) {
            node.on_scan(number, scan_number(number), sprat::Clock::now());
            ++number;
        }
    }
    std::printf("%d scans: %d published, %d skipped, %d wrong\n", scans, node.published,
                node.skipped, node.wrong);
    return node.wrong == 0 && node.published > 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, "Sprat in an event loop", {0, false}, run);
}
