#!/usr/bin/env bash
# Serve HuggingFaceTB/SmolLM2-135M-Instruct at http://127.0.0.1:8080/v1 until you press Ctrl-C.
#
#   examples/smollm2/serve.sh [more llama-server options]
#
# Needs python3, and either llama-server or one of micromamba, mamba and conda to install it.
# The first run puts llama.cpp and the model in $SMOLLM2_HOME. PORT sets the port, and SIZE=360M
# serves the larger model.
set -euo pipefail

home=${SMOLLM2_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/seusens/smollm2}
name=SmolLM2-${SIZE:-135M}-Instruct
model=$home/$name-f32.gguf
mkdir -p "$home"

server=$(command -v llama-server || echo "$home/llama/bin/llama-server")
if [[ ! -x $server ]]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "Install llama.cpp's llama-server, or micromamba so that this script can." >&2
        exit 1
    }
    "$conda" create --yes --prefix "$home/llama" --override-channels --channel conda-forge 'llama.cpp=*=cpu*'
fi

if [[ ! -f $model ]]; then
    python3 -m venv --clear "$home/convert"
    "$home/convert/bin/pip" install --quiet gguf huggingface_hub ml_dtypes safetensors
    "$home/convert/bin/python" "$(dirname "$0")/to_gguf.py" "$name" "$model.part"
    mv "$model.part" "$model"
    rm -r "$home/convert"
fi

# By default llama.cpp drops unlikely tokens before it applies the temperature, which would hide much
# of the temperature's effect. Here the temperature is the only sampler.
exec "$server" --model "$model" --alias "$name" --host 127.0.0.1 --port "${PORT:-8080}" \
    --ctx-size 2048 --parallel 1 --samplers temperature "$@"
