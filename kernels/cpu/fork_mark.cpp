#include "kernels/cpu/fork_mark.hpp"

#include <pthread.h>

#include <atomic>

namespace sprat::detail::cpu {
namespace {

// The forks between the program's start and this process. Reading it is cheaper than `getpid`.
std::atomic<unsigned> forks{0};
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { ++forks; });

}  // namespace

ForkMark::ForkMark() : forks_before_(forks) {}

bool ForkMark::is_in_child() const { return forks != forks_before_; }

}  // namespace sprat::detail::cpu
