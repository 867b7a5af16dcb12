#!/bin/sh
# What must happen before there is a Python that vexlab can run in.
#
#   environment FOLDER   makes a virtual environment there, unless it has one that works
#   tools FOLDER         makes the private tools there, with no more than their Python
#   index FOLDER         fetches Debian's list of packages
set -eu

suite=bookworm
package_parent=$(cd "$(dirname "$0")/../../.." && pwd)
cache=${VEXLAB_CACHE:-${XDG_CACHE_HOME:-${HOME:-}/.cache}/vexlab}
PATH=$PATH:/usr/sbin:/sbin

say() { echo "vexlab: $*" >&2; }

fail() {
	printf 'vexlab: %s\n%s\n' "$1" "$2" >&2
	exit 2
}

has() { command -v "$1" >/dev/null; }

install_on_the_host() {
	has apt-get || fail "This machine lacks $1." "Install these with its package manager: $*."
	as_root=
	if [ "$(id -u)" != 0 ]; then
		has sudo || fail "This machine lacks $1, and you are not root and have no sudo." \
			"Ask for \`apt-get install $*\`, or use a pack (see docs/laptops.md)."
		as_root=sudo
	fi
	say "installing $*"
	{
		$as_root apt-get update -qq &&
			$as_root env DEBIAN_FRONTEND=noninteractive \
				apt-get install --yes -qq --no-install-recommends --no-upgrade "$@"
	} >&2 || fail "apt could not install $*." "Mend the cause shown above, and try again."
}

require_writable() {
	{ mkdir -p "$1" && [ -w "$1" ] && [ -z "$(find "$1" -maxdepth 4 ! -type l ! -writable -print -quit)" ]; } ||
		fail "You cannot write in all of $1. Running as root once leaves such files." \
			"Run \`sudo chown -R $(id -un) '$1'\`, or name another cache in VEXLAB_CACHE."
}

# No mirror is named, so debootstrap uses its default. It checks the list of packages with Debian's
# keys if the host has them, and otherwise fetches it over HTTPS.
run_debootstrap() {
	target=$1
	shift
	if ! has debootstrap || ! has wget || ! has xz; then
		install_on_the_host debootstrap wget xz-utils ca-certificates
	fi
	if debootstrap --variant=minbase "$@" $suite "$target" >"$target.log" 2>&1; then
		rm "$target.log"
		return
	fi
	tail -n 5 "$target.log" >&2
	rm -f "$target.log"
	fail "debootstrap could not fetch Debian's packages." \
		"Check the network and the room on the disk, and try again."
}

unpack_deb() {
	if has dpkg-deb; then dpkg-deb --fsys-tarfile "$1"; else ar p "$1" data.tar.xz | xz -d; fi |
		tar --extract --keep-directory-symlink --no-same-owner --directory "$2"
}

make_tools() {
	require_writable "$1"
	root=$(cd "$1" && pwd -P)
	if [ "$(cat "$root/location" 2>/dev/null)" = "$root" ] && [ -s "$root/mirror" ] &&
		"$root/usr/bin/python3" -I -c 'import ssl, tarfile, venv' 2>/dev/null; then
		return
	fi
	say "fetching Debian 12's Python into $root"
	first=$(mktemp -d "$root.first-XXXXXX")
	trap 'rm -rf "$first"' EXIT
	run_debootstrap "$first" --download-only --include=python3-venv,patchelf
	for name in bin sbin lib lib64; do
		mkdir -p "$first/usr/$name"
		ln -s "usr/$name" "$first/$name"
	done
	for deb in "$first"/var/cache/apt/archives/*.deb; do
		unpack_deb "$deb" "$first" || fail "Cannot unpack $deb." "Check that the disk has room."
	done
	for loader in "$first"/usr/lib/*/ld-linux-*.so.*; do break; done
	env -u PYTHONHOME VEXLAB_CACHE="$cache" VEXLAB_TOOLS="$root" PYTHONPATH="$package_parent" \
		"$loader" --library-path "${loader%/*}" "$first/usr/bin/python3" -BPs \
		-m vexlab.base.private_tools begin "$root" "$first"
}

# Gives the host's own Python, if this is a Debian whose packages vexlab is known to work with.
host_python() {
	[ -z "${VEXLAB_TOOLS:-}" ] && grep -Eqsx 'VERSION_CODENAME=(bookworm|trixie)' /etc/os-release ||
		return 0
	suits='import ensurepip, sys, venv; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))'
	if python3 -c "$suits" 2>/dev/null; then
		echo python3
		return
	fi
	/usr/bin/python3 -c "$suits" 2>/dev/null || install_on_the_host python3-venv ca-certificates
	echo /usr/bin/python3
}

make_environment() {
	require_writable "$1"
	if "$1/bin/python" -c 'import pip' 2>/dev/null; then
		return
	fi
	python=$(host_python)
	if [ -n "$python" ]; then
		"$python" -m venv --clear "$1"
		return
	fi
	make_tools "${VEXLAB_TOOLS:-$cache/tools}"
	# ensurepip would look for its wheel in the host's /usr/share.
	"$root/usr/bin/python3" -m venv --clear --without-pip "$1"
	for wheel in "$root"/usr/share/python-wheels/pip-*.whl; do break; done
	"$1/bin/python" "$wheel/pip" install --quiet --no-index "$wheel"
}

case $1 in
environment) make_environment "$2" ;;
tools) make_tools "$2" ;;
index) run_debootstrap "$2" --print-debs --keep-debootstrap-dir ;;
esac
