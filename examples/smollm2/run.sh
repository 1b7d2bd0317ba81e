#!/usr/bin/env bash
# Serve the models on loopback, ask them, and stop the servers.
#
#   examples/smollm2/run.sh [more options of seusens study]
#   examples/smollm2/run.sh evaluate [more options of seusens evaluate]
#
# SEUSENS names the command, if it is not on the path. LLAMA_ARG_THREADS limits a server's threads.
set -euo pipefail

here=$(dirname "$0")
servers=()
trap 'for server in ${servers[@]+"${servers[@]}"}; do kill "$server" 2>/dev/null && wait "$server" || true; done' EXIT

serve() { # the model's size, and its port in study.toml or arms.toml
    local log=$out/server-$1.log
    local health=(curl --silent --noproxy '*' --max-time 5 --output /dev/null "http://127.0.0.1:$2/health")
    if "${health[@]}"; then
        echo "Another server is already on port $2. Stop it first." >&2
        exit 1
    fi
    mkdir -p "$out"
    echo "Starting SmolLM2-$1. The first run downloads it; see $log." >&2
    SIZE=$1 PORT=$2 "$here/serve.sh" >"$log" 2>&1 &
    servers+=($!)
    until "${health[@]}" --fail; do
        kill -0 $! 2>/dev/null || { tail "$log" >&2; exit 1; }
        sleep 1
    done
}

if [[ ${1:-} == evaluate ]]; then
    out=results/smollm2-evaluate
    serve 135M 18473
    serve 360M 18474
    "${SEUSENS:-seusens}" evaluate "$here/arms.toml" --out "$out" "${@:2}"
else
    out=results/smollm2
    serve 135M 18473
    "${SEUSENS:-seusens}" study "$here/study.toml" --out "$out" "$@"
fi
