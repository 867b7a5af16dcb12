#!/bin/sh
# Runs tests/zephyr on a real Zephyr: yours if ZEPHYR_BASE is set, or else the one of west.yml.
set -eu

cd "$(dirname "$0")/../.."
PATH=$PWD/.venv/bin:$PATH
vexlab setup --zephyr

if [ -z "${ZEPHYR_BASE:-}" ]; then
	workspace=$(python -c 'from vexlab.base.paths import cache_root; print(cache_root())')/zephyr-workspace
	mkdir -p "$workspace/manifest"
	cp os/zephyr/west.yml "$workspace/manifest"
	(cd "$workspace" && { [ -d .west ] || west init --local manifest; } && west update --narrow)
	export ZEPHYR_BASE="$workspace/zephyr"
fi

exec pytest --numprocesses auto tests/zephyr "$@"
