# shellcheck shell=bash
# Sourced by the scripts beside it: goes to the top of the checkout and activates a fresh virtual
# environment, outside it, that is removed on exit. PYTHON names the interpreter.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch/venv"
export PATH="$scratch/venv/bin:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH COSTSEARCH_BACKEND COSTSEARCH_BUILD
