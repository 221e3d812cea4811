#!/usr/bin/env bash
# Called by `./run lint`, which configures build/ first.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -d build/lint ] || /usr/bin/python3 -m venv build/lint
build/lint/bin/pip install -q --disable-pip-version-check -r scripts/lint-requirements.txt
PATH=$PWD/build/lint/bin:$PATH

sources() { git ls-files --cached --others --exclude-standard "$@"; }
if [ "${1:-}" = --fix ]; then
    sources '*.hpp' '*.cpp' '*.cu' '*.cuh' | xargs clang-format -i
    exec ruff format
fi

sources '*.hpp' '*.cpp' '*.cu' '*.cuh' | xargs clang-format --dry-run -Werror
sources '*.hpp' '*.cpp' '*.cu' '*.cuh' | xargs scripts/check_layers.py
ruff format --check
ruff check
sources '*.py' ':!tests' | xargs mypy

echo "Compiling the mathematics as C++ for OpenCL"
if grep -rn '^[^/]*std::' include/sprat/math --exclude=platform.hpp; then exit 1; fi
clang-15 -cl-std=clc++2021 -target spir64 -Wall -Werror -Wno-pass-failed -Iinclude -c -emit-llvm \
    tests/math/opencl.clcpp -o build/opencl.bc

echo "Running clang-tidy"
tidy() { xargs -r -P "$(nproc)" -I{} clang-tidy --quiet {} "$@"; }
flags=(-std=c++17 -I. -Iinclude -isystem /usr/include/eigen3
    -isystem /usr/include/concurrentqueue '-DSPRAT_VERSION=""' -DSPRAT_TYPE=float -DSPRAT_TYPES=float)
flags+=(-isystem "$(python -m nanobind --include_dir)"
    -isystem "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')")
flags+=(-Wno-deprecated-declarations)  # libstdc++ 12 uses one of its own in std::stable_sort.
is_built() { grep -qF "\"file\": \"$PWD/$1\"" build/compile_commands.json; }
# One set of flags for every file: the build compiles some many times over, and some by nvcc.
if nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:.*=\(.*nvcc\)$/\1/p' build/CMakeCache.txt) && [ -n "$nvcc" ]; then
    toolkit=$(dirname "$(dirname "$nvcc")")
    flags+=(-DSPRAT_WITH_CUDA -isystem "$toolkit/include" -isystem "$toolkit/include/cccl")
    { sources '*.cu' && ls build/parts/cuda_unrolled_*_float32.cu; } | tidy -- "${flags[@]}" -xcuda --cuda-path="$toolkit" --cuda-gpu-arch=sm_90 \
        --cuda-device-only -nocudalib -Wno-unknown-cuda-version -Xclang -target-sdk-version=12.2
    sources '*.cpp' | tidy -- "${flags[@]}"
else
    sources '*.cpp' | while read -r file; do ! is_built "$file" || echo "$file"; done |
        tidy -- "${flags[@]}"
fi
printf '%s\n' build/parts/baseline_unrolled_*_float32.cpp | tidy -- "${flags[@]}" -march=x86-64-v4
echo "Lint is clean"
