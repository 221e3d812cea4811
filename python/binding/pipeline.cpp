// A pipeline that Python polls, so that Sprat's own threads never need the GIL. Each call that can
// wait takes a timeout in seconds, which the package keeps short to let signals through.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <sprat/pipeline/runtime.hpp>

#include "python/binding/arrays.hpp"

namespace sprat::python {
namespace {

Duration from_seconds(double seconds) {
    return std::chrono::duration_cast<Duration>(
        std::chrono::duration<double>(std::clamp(seconds, -1e9, 1e9)));
}

double to_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

template <class Call>
auto waiting(Call call) {
    decltype(call()) result{};
    without_gil([&] { result = call(); });
    return result;
}

struct Polled {
    Operation operation;
    RuntimePipeline pipeline;

    Polled(Operation chosen, const PipelineOptions& options)
        : operation(std::move(chosen)), pipeline(operation, options) {}

    ArrayView view(std::size_t index, const Array& array) const {
        const Operand& operand = operation.operands.at(index);
        if (array.ndim() != operand.rank + 1U)
            throw Error(std::string("'") + operand.name +
                        "' must have one batch dimension, then items of " +
                        to_string(operand.type));
        return view_of(operand, array, array.shape(0), array.stride(0));
    }

    Reply submit(const std::vector<Array>& arrays, std::uint64_t tag, double captured,
                 double timeout) {
        std::vector<ArrayView> views;
        for (std::size_t i = 0; i < operation.operands.size(); ++i) {
            if (operation.operands[i].role == Role::input)
                views.push_back(view(i, arrays.at(views.size())));
        }
        return waiting([&] {
            return pipeline.submit(views,
                                   {tag, TimePoint(from_seconds(captured)), from_seconds(timeout)});
        });
    }

    /// For `ok`, appends to `arrivals` the report and a copy of the bytes of each output and the
    /// status. If they were returned, a Ctrl-C during the wait would discard them.
    Reply poll(double timeout, nb::list arrivals) {
        const RuntimeResult result = waiting([&] { return pipeline.poll(from_seconds(timeout)); });
        if (!result) return result.reply();
        nb::list outputs;
        for (int i = 0; i < static_cast<int>(operation.operands.size()); ++i) {
            const ArrayView items = result.operand(i);
            if (operation.operands[i].role == Role::output)
                outputs.append(nb::bytearray(items.data, items.count() * items.type.bytes()));
        }
        outputs.append(nb::bytearray(result.status().data(), result.status().size()));
        arrivals.append(nb::make_tuple(FrameReport(result), outputs));
        return Reply::ok;
    }
};

nb::dict to_dict(const Percentiles& times) {
    nb::dict result;
    for (const auto& [name, time] : {std::pair{"p50", times.p50},
                                     {"p90", times.p90},
                                     {"p99", times.p99},
                                     {"p999", times.p999},
                                     {"max", times.max}})
        result[name] = to_seconds(time);
    return result;
}

nb::dict to_dict(const Statistics& s) {
    nb::dict result;
    for (const auto& [name, count] : {std::pair{"accepted", s.accepted},
                                      {"on_time", s.on_time},
                                      {"late", s.late},
                                      {"dropped", s.dropped},
                                      {"cancelled", s.cancelled},
                                      {"failed", s.failed},
                                      {"pending", s.pending},
                                      {"misses", s.misses},
                                      {"failed_items", s.failed_items}}) {
        result[name] = count;
    }
    result["latency"] = to_dict(s.latency);
    result["queued"] = to_dict(s.queued);
    result["computing"] = to_dict(s.computing);
    return result;
}

void bind_options(nb::module_& module) {
    bind_enumeration<Backend>(module, "Backend");
    bind_enumeration<WhenFull>(module, "WhenFull");
    using Options = PipelineOptions;
    nb::class_<Options>(module, "Options")
        .def(nb::init<>())
        .def_rw("capacity", &Options::capacity)
        .def_rw("backend", &Options::backend)
        .def_prop_rw(
            "deadline", [](const Options& options) { return to_seconds(options.deadline); },
            [](Options& options, double seconds) {
                options.deadline = from_seconds(std::isnan(seconds) ? 0 : seconds);
            })
        .def_rw("depth", &Options::depth)
        .def_rw("when_full", &Options::when_full)
        .def_rw("drop_overdue", &Options::drop_overdue)
        .def_rw("cpu_threads", &Options::cpu_threads)
        .def_rw("gpu", &Options::gpu)
        .def_rw("stream_priority", &Options::stream_priority)
        .def_rw("spin", &Options::spin)
        .def_rw("cpu_affinity", &Options::cpu_affinity)
        .def_rw("realtime_priority", &Options::realtime_priority);
}

void bind_reports(nb::module_& module) {
    bind_enumeration<Reply>(module, "Reply");
    module.def("describe", [](Reply reply) { return describe(reply); });
    nb::class_<FrameReport>(module, "Report")
        .def_ro("sequence", &FrameReport::sequence)
        .def_ro("tag", &FrameReport::tag)
        .def_ro("failed_items", &FrameReport::failed_items)
        .def_prop_ro("outcome", [](const FrameReport& report) { return to_string(report.outcome); })
        .def_prop_ro("latency",
                     [](const FrameReport& report) { return to_seconds(report.latency); });
}

}  // namespace

void bind_pipeline(nb::module_& module) {
    bind_options(module);
    bind_reports(module);
    nb::class_<Polled>(module, "Pipeline")
        .def("__init__",
             [](Polled* self, const Operation& operation, const PipelineOptions& options) {
                 without_gil([&] { new (self) Polled(operation, options); });
             })
        .def("submit", &Polled::submit)
        .def("poll", &Polled::poll)
        .def("upload",
             [](Polled& self, int operand, const Array& array, double timeout) {
                 return waiting([&] {
                     return self.pipeline.upload(operand, self.view(operand, array), {},
                                                 from_seconds(timeout));
                 });
             })
        .def("download",
             [](Polled& self, int operand, const Array& array, double timeout) {
                 return waiting([&] {
                     return self.pipeline.download(operand, self.view(operand, array), 0,
                                                   from_seconds(timeout));
                 });
             })
        .def("flush",
             [](Polled& self, double timeout) {
                 return waiting([&] { return self.pipeline.flush(from_seconds(timeout)); });
             })
        .def("stop",
             [](Polled& self, bool cancels, double timeout) {
                 return waiting([&] {
                     return self.pipeline.stop(cancels ? StopMode::cancel : StopMode::drain,
                                               from_seconds(timeout));
                 });
             })
        .def("statistics", [](const Polled& self) { return to_dict(self.pipeline.statistics()); })
        .def("backend", [](const Polled& self) { return to_string(self.pipeline.backend()); })
        .def("backend_reason", [](const Polled& self) { return self.pipeline.backend_reason(); })
        .def("fault", [](const Polled& self) { return self.pipeline.fault(); });
}

}  // namespace sprat::python
