// nvcc registers a file's kernels in a function of this name. In a static library it would run
// after the user's global constructors, too late for a global pipeline.
#pragma once

#pragma nv_diag_suppress 114
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
static void __sti____cudaRegisterAll() __attribute__((constructor(200)));
