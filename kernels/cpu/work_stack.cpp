#include "kernels/cpu/work_stack.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <sprat/error.hpp>

/// Calls `function(context)` with the stack pointer at `top`. The frame pointer keeps the old one,
/// so debuggers and exceptions can unwind through it. `swapcontext` would cost two system calls.
extern "C" void sprat_call_on_stack(const void* context, void (*function)(const void*), void* top);

// These exist in a program that runs under AddressSanitizer, however Sprat itself was built.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((weak)) void __sanitizer_start_switch_fiber(void**, const void*,
                                                                     std::size_t);
extern "C" __attribute__((weak)) void __sanitizer_finish_switch_fiber(void*, const void**,
                                                                      std::size_t*);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#if defined(__x86_64__)
#define SPRAT_SWITCH_AND_CALL                                      \
    "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n" \
    "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"                \
    "mov %rdx, %rsp\n call *%rsi\n"                                \
    "leave\n .cfi_def_cfa %rsp, 8\n ret\n"
#elif defined(__aarch64__)
#define SPRAT_SWITCH_AND_CALL                                                                      \
    "stp x29, x30, [sp, -16]!\n .cfi_def_cfa_offset 16\n .cfi_offset x29, -16\n .cfi_offset x30, " \
    "-8\n"                                                                                         \
    "mov x29, sp\n .cfi_def_cfa_register x29\n"                                                    \
    "mov sp, x2\n blr x1\n mov sp, x29\n"                                                          \
    "ldp x29, x30, [sp], 16\n .cfi_def_cfa sp, 0\n .cfi_restore x29\n .cfi_restore x30\n ret\n"
#else
#error "Sprat runs on x86-64 and aarch64"
#endif
asm(".pushsection .text\n .p2align 4\n .globl sprat_call_on_stack\n .hidden sprat_call_on_stack\n"
    ".type sprat_call_on_stack, %function\n"
    "sprat_call_on_stack:\n .cfi_startproc\n" SPRAT_SWITCH_AND_CALL
    ".cfi_endproc\n .size sprat_call_on_stack, . - sprat_call_on_stack\n .popsection");
#undef SPRAT_SWITCH_AND_CALL

namespace sprat::detail::cpu {
namespace {

/// As much as a thread has by default, with as much again of guard below it. Only the pages that
/// are used take memory.
constexpr std::size_t work_stack_bytes = 8 << 20;

thread_local std::byte* work_stack = nullptr;

/// Unlike a `thread_local` object, a key's value outlasts the destructors that may still compute.
pthread_key_t work_stack_owner() {
    static const pthread_key_t key = [] {
        pthread_key_t created{};
        pthread_key_create(&created, [](void* mapping) {
            munmap(mapping, 2 * work_stack_bytes);
            work_stack = nullptr;
        });
        return created;
    }();
    return key;
}

/// AddressSanitizer must know which stack is in use, or an exception leaves false alarms behind.
void call_under_sanitizer(void (*function)(const void*), const void* context) {
    std::exception_ptr failure;
    void* saved = nullptr;
    const void* old_bottom = nullptr;
    std::size_t old_bytes = 0;
    const auto on_arrival = [&] {
        __sanitizer_finish_switch_fiber(saved, &old_bottom, &old_bytes);
        try {
            function(context);
        } catch (...) {
            failure = std::current_exception();
        }
        __sanitizer_start_switch_fiber(&saved, old_bottom, old_bytes);
    };
    __sanitizer_start_switch_fiber(&saved, work_stack, work_stack_bytes);
    sprat_call_on_stack(
        &on_arrival, [](const void* own) { (*static_cast<decltype(&on_arrival)>(own))(); },
        work_stack + work_stack_bytes);
    __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
    if (failure) std::rethrow_exception(failure);
}

}  // namespace

bool reserve_work_stack() noexcept {
    if (work_stack != nullptr) return true;
    void* const mapping = mmap(nullptr, 2 * work_stack_bytes, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) return false;
    std::byte* const bottom = static_cast<std::byte*>(mapping) + work_stack_bytes;
    if (mprotect(bottom, work_stack_bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, 2 * work_stack_bytes);
        return false;
    }
    // Otherwise the first touch could take a 2 MB page.
    madvise(bottom, work_stack_bytes, MADV_NOHUGEPAGE);
    pthread_setspecific(work_stack_owner(), mapping);
    work_stack = bottom;
    return true;
}

void call_on_work_stack(void (*function)(const void*), const void* context) {
    if (!reserve_work_stack()) throw Error("there is no memory for this thread's 8 MB work stack");
    const std::uintptr_t height = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                                  reinterpret_cast<std::uintptr_t>(work_stack);
    // A user's operation may itself make a batch call.
    if (height < work_stack_bytes) return function(context);
    if (__sanitizer_start_switch_fiber != nullptr) return call_under_sanitizer(function, context);
    sprat_call_on_stack(context, function, work_stack + work_stack_bytes);
}

}  // namespace sprat::detail::cpu
