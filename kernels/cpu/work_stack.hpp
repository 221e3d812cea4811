// The CPU's kernels keep their matrices on the stack: hundreds of kilobytes, or however much a
// user's formula takes. Real-time threads often have less, and a frame that large could jump their
// guard page. So each thread that computes gets a second stack, and the kernels run on that.
#pragma once

namespace sprat::detail::cpu {

/// Maps this thread's work stack, unless it has one. Returns false if there is no memory for it.
bool reserve_work_stack() noexcept;

/// Throws `Error`, without calling it, if there is no memory for the stack.
void call_on_work_stack(void (*function)(const void* context), const void* context);

template <class Work>
void on_work_stack(const Work& work) {
    call_on_work_stack([](const void* context) { (*static_cast<const Work*>(context))(); }, &work);
}

}  // namespace sprat::detail::cpu
