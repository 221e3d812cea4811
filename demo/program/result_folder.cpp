#include "demo/program/result_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <set>
#include <sprat/error.hpp>

namespace sprat::demo {
namespace {

using namespace support;

namespace fs = std::filesystem;

constexpr const char* status_file = "status.npy";

std::string file_for(const char* operand) { return std::string(operand) + ".npy"; }

/// The files that any operation writes.
std::set<std::string> all_result_files() {
    std::set<std::string> names{status_file};
    for (const detail::CatalogueEntry& entry : detail::catalogue_entries()) {
        for (const detail::OperandSpec& operand : entry.operands) {
            if (operand.role == Role::output) names.insert(file_for(operand.name));
        }
    }
    return names;
}

bool is_input(const fs::path& path, const std::vector<std::string>& inputs) {
    return std::any_of(inputs.begin(), inputs.end(), [&](const std::string& input) {
        std::error_code absent;
        return fs::equivalent(path, input, absent);
    });
}

/// The name of a file while this process writes it.
fs::path draft_of(const fs::path& path) {
    return fmt::format("{}.{}.part", path.string(), getpid());
}

/// Whether `path` is named as a draft of one of these files, by a process that has ended.
bool is_abandoned_draft(const fs::path& path, const std::set<std::string>& files) {
    const std::string suffix = path.stem().extension().string();
    const pid_t writer =
        suffix.empty() ? 0 : static_cast<pid_t>(std::strtol(&suffix[1], nullptr, 10));
    return path.extension() == ".part" && files.count(path.stem().stem().string()) > 0 &&
           writer > 0 && suffix == fmt::format(".{}", writer) && kill(writer, 0) != 0 &&
           errno == ESRCH;
}

/// Holds back the signals that end a program, until it is destroyed. A signal mask would not do,
/// since the CUDA driver's threads have masks of their own.
class DeferredSignals {
public:
    DeferredSignals() {
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            sigaction(numbers[i], nullptr, &previous_[i]);
            struct sigaction action{};
            action.sa_handler = [](int number) { caught = number; };
            action.sa_flags = SA_RESTART;
            if (previous_[i].sa_handler != SIG_IGN) sigaction(numbers[i], &action, nullptr);
        }
    }
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;
    ~DeferredSignals() {
        for (std::size_t i = 0; i < numbers.size(); ++i)
            sigaction(numbers[i], &previous_[i], nullptr);
        if (caught != 0) std::raise(caught);
    }

    void throw_if_caught() const {
        if (caught != 0) throw Error("interrupted");
    }

private:
    static constexpr std::array numbers{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    static inline std::atomic<int> caught{0};
    std::array<struct sigaction, numbers.size()> previous_{};
};

/// Files that get their names only when all of them are complete.
class Drafts {
public:
    Drafts() = default;
    Drafts(const Drafts&) = delete;
    Drafts& operator=(const Drafts&) = delete;
    ~Drafts() {
        std::error_code ignored;
        for (const fs::path& path : paths_) fs::remove(draft_of(path), ignored);
    }

    void write(const fs::path& path, const char* descr, const Shape& shape, const void* data,
               std::size_t bytes) {
        write_result_file(draft_of(paths_.emplace_back(path)), descr, shape, data, bytes);
        signals_.throw_if_caught();
    }

    /// In the order in which they were written.
    void publish() const {
        for (const fs::path& path : paths_) fs::rename(draft_of(path), path);
    }

private:
    DeferredSignals signals_;
    std::vector<fs::path> paths_;
};

}  // namespace

void refuse_if_input(const fs::path& target, const std::vector<std::string>& inputs) {
    if (is_input(target, inputs))
        throw Error(target.string() +
                    ": it is an input, and would be overwritten; write elsewhere");
}

void ResultFolder::check(const Operation& operation) const {
    const auto check_file = [&](const fs::path& target) {
        refuse_if_input(target, inputs_);
        std::error_code absent;
        if (!fs::exists(fs::symlink_status(target, absent)) || is_result_file(target)) return;
        throw Error(
            target.string() +
            ": it is not an earlier result of sprat run, and would be overwritten; move it, "
            "or choose another --out");
    };
    for (const Operand& operand : operation.operands) {
        if (operand.role != Role::input) check_file(path_ / file_for(operand.name));
    }
    check_file(path_ / status_file);
}

void ResultFolder::save(const LoadedJob& loaded) const {
    const Job& job = loaded.job;
    check(job.operation());
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) throw Error(path_.string() + ": cannot make this folder: " + error.message());

    std::signal(SIGXFSZ, SIG_IGN);  // A write past the limit on file size then simply fails.
    Drafts drafts;
    for (std::size_t i = 0; i < job.operation().operands.size(); ++i) {
        const Operand& operand = job.operation().operands[i];
        if (operand.role == Role::input) continue;
        Shape shape = loaded.batch_shape;
        if (operand.rank > 0) shape.push_back(operand.type.rows);
        if (operand.rank > 1) shape.push_back(operand.type.cols);
        drafts.write(path_ / file_for(operand.name), npy_descr(operand.type.scalar), shape,
                     job.operand(i).data, job.count() * operand.type.bytes());
    }
    drafts.write(path_ / status_file, "|u1", loaded.batch_shape, job.status().data(), job.count());
    // The status goes first and comes back last, so it never stands beside another run's outputs.
    fs::remove(path_ / status_file);
    remove_leftovers();
    drafts.publish();
}

void ResultFolder::remove_leftovers() const {
    const std::set<std::string> files = all_result_files();
    for (const fs::path& path : fs::directory_iterator(path_)) {
        const bool is_leftover = files.count(path.filename().string()) > 0
                                     ? is_result_file(path)
                                     : is_abandoned_draft(path, files);
        if (is_leftover && !is_input(path, inputs_)) fs::remove(path);
    }
}

}  // namespace sprat::demo
