# shellcheck shell=bash
# Finds out what is missing, and installs it.
#
# A need is tested by looking for the program, library or file itself, so whatever is there counts, however it was
# installed. Each need names its Debian and Ubuntu package; "a|b" means the first of them that this release offers.
# install_missing then installs all with one apt-get call, or lists them on a system that has no apt.

missing_things=()
missing_packages=()

say() {
    printf '\n== %s\n' "$*"
}

fail() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# need THING PACKAGE TEST...
need() {
    if ! "${@:3}" >/dev/null 2>&1; then
        missing_things+=("$1")
        missing_packages+=("$2")
    fi
}

# need_program PROGRAM [PACKAGE]
need_program() {
    need "$1" "${2:-$1}" has "$1"
}

# need_library PKG_CONFIG_NAME PACKAGE
need_library() {
    need "$1, with its headers" "$2" pkg-config --exists "$1"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        fail "there is no sudo. Run this as root, then try again: $*"
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get --yes --quiet --no-install-recommends "$@"
}

# One unreachable third-party source fails the update, though the others are fine. The install tells if it mattered.
update_package_lists() {
    [ -z "${package_lists_updated-}" ] || return 0
    package_lists_updated=yes
    if [ "$(id -u)" = 0 ] || has sudo; then
        apt_get update || true
    fi
}

# Prints the version of a package that apt would install, or fails.
offered_version() {
    has apt-cache && LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p' | grep -m1 .
}

# Prints the first of "a|b|c" that apt offers, or fails.
first_offered() {
    local package
    for package in ${1//|/ }; do
        if offered_version "$package" >/dev/null; then
            echo "$package"
            return
        fi
    done
    return 1
}

install_missing() {
    [ ${#missing_things[@]} -gt 0 ] || return 0
    local i package packages=()
    if ! has apt-get; then
        for i in "${!missing_things[@]}"; do
            printf '  %-32s (on Debian: %s)\n' "${missing_things[i]}" "${missing_packages[i]%%|*}"
        done >&2
        fail "install the above with your system's package manager, then try again."
    fi

    say "Installing what is missing: ${missing_packages[*]%%|*}"
    update_package_lists
    for i in "${!missing_packages[@]}"; do
        package=$(first_offered "${missing_packages[i]}") || package=${missing_packages[i]%%|*}
        packages+=("$package")
    done
    apt_get install "${packages[@]}" || fail "apt-get could not install: ${packages[*]}"
    missing_things=()
    missing_packages=()
}
