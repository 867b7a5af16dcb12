# The sandbox's user must reach Python and the cache, and must not reach this folder.
export VEXLAB_HOME="${VEXLAB_HOME:-/opt/vexlab}"
export VEXLAB_CACHE="${VEXLAB_CACHE:-$VEXLAB_HOME/cache}"
export VEXLAB_PYTHON="${VEXLAB_PYTHON:-$VEXLAB_HOME/venv/bin/python}"
# Upstream's sources may be supplied here, for an image that is built with no way to them.
[ ! -d tarballs ] || export VEXLAB_TARBALLS="$PWD/tarballs"

hosted() {
	[ -d {{ lab.name }}-bundle ] || "$VEXLAB_PYTHON" -m zipfile -e bundle.zip .
	PYTHONPATH="$PWD/{{ lab.name }}-bundle" "$VEXLAB_PYTHON" -P -m vexlab.grading.hosted "$@"
}
