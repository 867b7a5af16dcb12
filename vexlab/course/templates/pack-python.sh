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

# A pack cannot fetch what it has lost, and a damaged Python could not even say so.
damaged=$(
	cd "$here"
	find tools cache -name __pycache__ -prune -o -type f -readable \
		-printf '%s - %p\n' -executable -printf '%s x %p\n' 2>/dev/null |
		LC_ALL=C awk 'FILENAME == "-" { found[$0]; next } !($0 in found) { print; exit }' - contents
) || damaged=contents
[ -z "$damaged" ] || refuse "$here/${damaged#* * } is missing or damaged." \
	"Unpack the pack again, over this folder or in another place. None of your work is in it."

export VEXLAB_TOOLS="$here/tools" VEXLAB_CACHE="$here/cache"
unset PYTHONHOME VEXLAB_TARBALLS
if [ "$(cat "$VEXLAB_TOOLS/location" 2>/dev/null)" != "$VEXLAB_TOOLS" ]; then
	PYTHONPATH="$here/bootstrap" "$VEXLAB_TOOLS/{{ loader }}" "$VEXLAB_TOOLS/usr/bin/python3" \
		-BPs -m vexlab.base.private_tools settle "$VEXLAB_TOOLS" ||
		refuse "The pack could not be set up in $here." \
			"Unpack it again, in a folder of your own on a Linux file system."
fi
exec "$VEXLAB_TOOLS/usr/bin/python3" -s "$@"
