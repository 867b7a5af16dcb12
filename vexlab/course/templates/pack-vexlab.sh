#!/bin/sh
unset PYTHONPATH
exec "$(dirname "$(readlink -f "$0")")/../python" -P -m vexlab "$@"
