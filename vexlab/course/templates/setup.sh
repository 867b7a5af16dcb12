#!/bin/sh
# Run once, as root, in the grader's image. It builds and boots all that it can ahead of time.
# If jobs will run as a plain user, give that user's name. Autolab's is found by itself.
set -e
cd "$(dirname "$0")"
. ./environment.sh
chmod go-rwx .
umask 022
{%- set bundle = lab.name + "-bundle" %}
sh bootstrap/vexlab/base/private_tools/bootstrap.sh environment "$VEXLAB_HOME/venv"
"$VEXLAB_PYTHON" -m zipfile -e bundle.zip .
"$VEXLAB_PYTHON" -m pip install --quiet --no-cache-dir --requirement {{ bundle }}/requirements.txt
sh {{ bundle }}/vexlab.sh setup
hosted prepare
if id "${1:-autograde}" >/dev/null 2>&1; then
	chown -R "${1:-autograde}" "$VEXLAB_CACHE"
fi
