#!/usr/bin/env bash
# Runs the GPU tests, sanitizers, benchmarks and latency runs on a machine with an NVIDIA GPU.
#
#   scripts/gpu_check.sh [tests] [sanitize] [bench] [latency]     (default: all)
#
# BIN holds the programs (default build/bin, from `./run test`); OUT gets the JSON (default build).
set -uo pipefail
cd "$(dirname "$0")/.." || exit
bin=${BIN:-build/bin}
out=${OUT:-build}
export SPRAT_TEST_BACKEND=cuda
failures=0

step() {
    echo "== $*"
    timeout 400 "$@" || { echo "FAILED with status $?: $*"; failures=$((failures + 1)); }
}

tests() {
    step "$bin/sprat-tests" "[gpu],[backend]"
    step "$bin/sprat-allocation-tests" "[backend]"
    for scenario in static exit_in_flight exit_from_callback hostile_scheduler paused sticky_error; do
        step env SPRAT_TEST_SCENARIO=$scenario "$bin/sprat-scenarios"
    done
    for example in tracking gicp own-kernel; do
        step "$bin/sprat-$example" --backend cuda
    done
}

sanitize() {
    # The tools serialise kernels and slow them down, and some tests provoke API errors.
    local chosen="[gpu]~[concurrent],[backend]~[timed]"
    for tool in memcheck racecheck synccheck; do
        step compute-sanitizer --tool $tool --error-exitcode 1 --report-api-errors no \
            "$bin/sprat-tests" "$chosen"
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

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader || exit
[ $# -gt 0 ] || set -- tests sanitize bench latency
for part in "$@"; do
    case $part in
        tests | sanitize | bench | latency) $part ;;
        *) echo "unknown part '$part'" >&2 && exit 2 ;;
    esac
done
echo "$failures steps failed"
[ $failures -eq 0 ]
