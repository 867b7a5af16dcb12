#!/bin/sh
# Runs the pack's Python, with its tools and its build cache.
set -e
here=$(dirname "$(readlink -f "$0")")

refuse() {
	printf 'vexlab: %s\n%s\n' "$1" "$2" >&2
	exit 2
}

[ "$(uname -sm)" = "{{ machine }}" ] ||
	refuse "This pack is for {{ machine }}, and this machine is $(uname -sm)." "Use the container."
case $here in
*[,:=\"\'\$]*)
	refuse "The compilers cannot run from $here, because of its name." \
		"Move it to a path with none of these characters: , : = \$ \" '"
	;;
esac

export VEXLAB_TOOLS="$here/tools" VEXLAB_CACHE="$here/cache"
unset PYTHONHOME VEXLAB_TARBALLS
if [ "$(cat "$VEXLAB_TOOLS/location" 2>/dev/null)" != "$VEXLAB_TOOLS" ]; then
	PYTHONPATH="$here/bootstrap" "$VEXLAB_TOOLS/{{ loader }}" "$VEXLAB_TOOLS/usr/bin/python3" \
		-BPs -m vexlab.base.private_tools settle "$VEXLAB_TOOLS" ||
		refuse "The pack could not be set up in $here." \
			"Unpack it again, in a folder of your own on a Linux file system."
fi
exec "$VEXLAB_TOOLS/usr/bin/python3" -s "$@"
