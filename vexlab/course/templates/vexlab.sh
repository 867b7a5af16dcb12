#!/bin/sh
# Runs this bundle's own vexlab, with the Python packages that the course was frozen with.
# A pack has those too, with every tool. It is used if it lies beside this folder.
set -e
here=$(cd "$(dirname "$0")" && pwd)
if [ -z "$VEXLAB_PYTHON" ] && { [ -n "$VEXLAB_PACK" ] || [ -d "$here/../vexlab-pack" ]; }; then
	VEXLAB_PYTHON="${VEXLAB_PACK:-$here/../vexlab-pack}/python"
	if [ ! -x "$VEXLAB_PYTHON" ]; then
		echo "vexlab: $VEXLAB_PYTHON is missing. Unpack the pack again, or correct VEXLAB_PACK." >&2
		exit 2
	fi
fi
if [ -z "$VEXLAB_PYTHON" ]; then
	VEXLAB_PYTHON="$here/.venv/bin/python"
	if [ ! -e "$here/.venv/ready" ] || [ ! -x "$VEXLAB_PYTHON" ]; then
		sh "$here/vexlab/base/private_tools/bootstrap.sh" environment "$here/.venv"
		"$VEXLAB_PYTHON" -m pip install --quiet --requirement "$here/requirements.txt" >&2
		touch "$here/.venv/ready"
	fi
fi
PYTHONPATH="$here" exec "$VEXLAB_PYTHON" -P -m vexlab "$@"
