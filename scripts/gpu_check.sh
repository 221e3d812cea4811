#!/usr/bin/env bash
# Runs the GPU tests, sanitizers, benchmarks and latency runs on a machine with an NVIDIA GPU.
#
#   scripts/gpu_check.sh [tests] [sanitize] [bench] [latency] [python]     (default: all)
#
# BIN holds the programs (default build/bin, from `./run test` and `./run build`).
# OUT gets the JSON (default build).
set -uo pipefail
cd "$(dirname "$0")/.." || exit
bin=${BIN:-build/bin}
out=${OUT:-build}
export SPRAT_TEST_BACKEND=cuda
failures=0

step() {
    echo "== $*"
    timeout 900 "$@" || { echo "FAILED with status $?: $*"; failures=$((failures + 1)); }
}

tests() {
    step "$bin/sprat-math-tests" "[backend]"
    step "$bin/sprat-tests" "[gpu],[backend]"
    step "$bin/sprat-allocation-tests" "[backend]"
    step "$bin/sprat-thread-tests" "[backend]"
    for scenario in static exit_in_flight exit_from_callback hostile_scheduler paused sticky_error; do
        step env SPRAT_TEST_SCENARIO=$scenario "$bin/sprat-scenarios"
    done
    for example in tracking gicp own-kernel event-loop; do
        step "$bin/sprat-$example" --backend cuda
    done
}

sanitize() {
    # The tools serialise kernels and slow them down, and some tests provoke API errors.
    local chosen="[sanitize],[#cuda_test]~[concurrent]~[every_kernel],[#custom_test][backend],[#layout_test][backend]~[every_kernel]"
    chosen+=",[#frames_test][backend]~[timed]~[every_kernel]"
    for tool in memcheck racecheck synccheck; do
        local checked=(compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no)
        step "${checked[@]}" "$bin/sprat-math-tests" "[sanitize]"
        step "${checked[@]}" "$bin/sprat-tests" --filenames-as-tags "$chosen"
    done
}

bench() { step "$bin/sprat-bench" --rows "${ROWS:-^cuda}" --json "$out/bench.json"; }

latency() {
    for backend in ${BACKENDS:-cuda}; do
        local demo=("$bin/sprat" demo --backend "$backend")
        step "${demo[@]}" --seconds 60 --json "$out/latency-$backend.json"
        step "${demo[@]}" --seconds 10 --spin
        step "${demo[@]}" --seconds 30 --rate 10
    done
    step "$bin/sprat-latency"
}

# For the sprat package that python3 imports, beside PyTorch, CuPy and JAX.
python() {
    export XLA_PYTHON_CLIENT_PREALLOCATE=false
    step python3 -B -m pytest -q -p no:cacheprovider tests/python
    step python3 bench/python_rows.py --json "$out/python-bench.json"
}

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader || exit
[ $# -gt 0 ] || set -- tests sanitize bench latency python
for part in "$@"; do
    case $part in
        tests | sanitize | bench | latency | python) $part ;;
        *) echo "unknown part '$part'" >&2 && exit 2 ;;
    esac
done
echo "$failures steps failed"
[ $failures -eq 0 ]
