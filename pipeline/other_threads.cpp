#include "pipeline/other_threads.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "kernels/cpu/thread_pool.hpp"

namespace sprat::detail::pipeline {
namespace {

/// A path that is open for reading. Unlike a stream or `opendir`, it does not allocate.
class OpenPath {
public:
    explicit OpenPath(const char* path) : descriptor_(open(path, O_RDONLY | O_CLOEXEC)) {}
    OpenPath(const OpenPath&) = delete;
    OpenPath& operator=(const OpenPath&) = delete;
    ~OpenPath() {
        if (is_open()) close(descriptor_);
    }

    bool is_open() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

/// Sprat's pools and NVIDIA's driver name their threads; the driver's are such as "cuda-EvtHandlr"
/// and "cuda00001400006".
bool is_library_thread(pid_t thread) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "/proc/self/task/%d/comm", thread);
    const OpenPath file(text.data());
    const ssize_t length = file.is_open() ? read(file.descriptor(), text.data(), text.size()) : 0;
    if (length <= 0) return false;
    const std::string_view name(text.data(), length - 1);  // Without its newline.
    return name == cpu::pool_thread_name || name == "cuda-EvtHandlr" ||
           name.substr(0, 6) == "cuda00";
}

}  // namespace

pid_t thread_number() { return static_cast<pid_t>(syscall(SYS_gettid)); }

bool has_other_threads(std::initializer_list<pid_t> excepted) {
    const OpenPath folder("/proc/self/task");
    if (!folder.is_open()) return true;
    alignas(dirent64) std::array<char, 1024> entries;
    while (true) {
        const long bytes =
            syscall(SYS_getdents64, folder.descriptor(), entries.data(), entries.size());
        if (bytes <= 0) return bytes < 0;
        for (long offset = 0; offset < bytes;) {
            const auto* const entry = reinterpret_cast<const dirent64*>(&entries[offset]);
            offset += entry->d_reclen;
            const auto thread = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
            const bool is_known = thread == 0 || thread == thread_number() ||  // 0 is "." or "..".
                                  std::count(excepted.begin(), excepted.end(), thread) > 0;
            if (!is_known && !is_library_thread(thread)) return true;
        }
    }
}

}  // namespace sprat::detail::pipeline
