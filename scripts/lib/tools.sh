# shellcheck shell=bash
# The tools that the demo, the tests and the linters share, and how to get those that a release of Debian or Ubuntu
# doesn't offer as a plain package. Source this from the top of the checkout.

# shellcheck source=scripts/lib/packages.sh
. scripts/lib/packages.sh

cache=${XDG_CACHE_HOME:-$HOME/.cache}/graft-tests
node_version=20.20.2

# What building Graft itself takes.
need_graft_build_tools() {
    need_program gcc
    need "the C library's headers" libc6-dev gcc -E -include stdio.h -x c /dev/null
    need_program ld binutils
    need_program cmake
    need_program make
    need_program ninja ninja-build
    need_program pkg-config "pkgconf|pkg-config"
    need_library libuv libuv1-dev
    need_library libcjson libcjson-dev
    need_library libdw libdw-dev
    need_library libelf libelf-dev
    need_library capstone libcapstone-dev
}

# What building Graft and the samples takes.
need_build_tools() {
    need_graft_build_tools
    need_library sdl2 libsdl2-dev
}

# The tests take clang-19 where there is one.
clang_program() {
    command -v clang-19 || command -v clang
}

# An older one lacks flags that the tests pass, and takes C++14 for its default.
has_recent_clang() {
    local version
    version=$("$(clang_program)" -dumpversion) && [ "${version%%.*}" -ge 19 ]
}

need_clang() {
    need "clang 19 or newer" clang-19 has_recent_clang
}

has_sanitizer_runtime() {
    find "$("$(clang_program)" -print-resource-dir)/lib/" -name 'libclang_rt.asan*.a' | grep .
}

# Installs all that is missing so far, since the runtime's package is named after clang's version.
need_clang_with_sanitizers() {
    need_clang
    install_missing

    local version
    version=$("$(clang_program)" -dumpversion)
    need "clang's sanitizer runtime" "libclang-rt-${version%%.*}-dev" has_sanitizer_runtime
    install_missing
}

# configure FOLDER [CMAKE_OPTION]...: a folder that was configured before keeps its generator.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$@" --log-level=WARNING
}

has_lldb_dap() {
    compgen -c lldb-dap | grep -Ex 'lldb-dap(-[0-9]+)?' >/dev/null
}

# Fails, having said why, where the system offers no lldb-dap: Ubuntu 22.04 stops at LLDB 15.
need_lldb_dap() {
    local choices="lldb-19|lldb-20|lldb-21|lldb-22|lldb-18"
    if ! has_lldb_dap && has apt-get && update_package_lists && ! first_offered "$choices" >/dev/null; then
        echo "This release offers no lldb-dap. Add LLVM's own packages as https://apt.llvm.org describes," \
            "and install lldb-19." >&2
        return 1
    fi
    need lldb-dap "$choices" has_lldb_dap
}

# The header is looked for as bridge/CMakeLists.txt does. Its package brings the library, and the library's own headers.
has_libclang() {
    grep -qs CXCursor_PackIndexingExpr {/usr/lib/llvm-*,/usr/lib64/llvm*,/usr,/usr/local}/include/clang-c/Index.h
}

# Fails, having said why, where the system offers no libclang that is recent enough.
need_libclang() {
    local choices="libclang-19-dev|libclang-20-dev|libclang-21-dev|libclang-22-dev"
    if ! has_libclang && has apt-get && update_package_lists && ! first_offered "$choices" >/dev/null; then
        echo "This release offers no libclang 19 or later. Add LLVM's own packages as https://apt.llvm.org describes," \
            "and install libclang-19-dev." >&2
        return 1
    fi
    need "libclang 19 or newer, with its headers" "$choices" has_libclang
}

has_recent_node() {
    has node && has npm && [ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ]
}

# The editor test compiles modules for Node.js, against the headers beside it.
has_node_headers() {
    [ -f "$(dirname "$(readlink -f "$(command -v node)")")/../include/node/node.h" ]
}

download_node() (
    local release=${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/v$node_version name=node-v$node_version-linux-x64
    say "This system's Node.js is older than 20. Downloading $release/$name.tar.gz into $cache"
    mkdir -p "$cache"
    download=$(mktemp -d "$cache/download.XXXXXX")
    trap 'rm -rf "$download"' EXIT
    cd "$download" &&
        curl --fail --silent --show-error --location --remote-name-all "$release/$name.tar.gz" "$release/SHASUMS256.txt" &&
        sha256sum --check --ignore-missing --quiet SHASUMS256.txt &&
        tar -xzf "$name.tar.gz" &&
        mv -T "$name" "$cache/node-$node_version"
)

# Debian 13 has a recent Node.js. Debian 12 and Ubuntu up to 24.04 don't, and get its makers' build in the user's cache,
# which leaves the system's own alone.
provide_node() {
    has_recent_node && return
    local offered
    if [ ! -d "$cache/node-$node_version" ]; then
        has apt-get && update_package_lists
        if ! has apt-get || { offered=$(offered_version nodejs) && [ "${offered%%.*}" -ge 20 ]; }; then
            need "Node.js 20 or newer" nodejs has_recent_node
            need_program npm
            install_missing
            has_recent_node || fail "$(command -v node) is older than 20, and comes first in PATH."
            return
        fi
        need_program curl
        need "certificates" ca-certificates test -s /etc/ssl/certs/ca-certificates.crt
        install_missing
        download_node || fail "Node.js could not be downloaded. Put version 20 or newer in PATH, then try again."
    fi
    PATH=$cache/node-$node_version/bin:$PATH
}

provide_node_modules() {
    provide_node
    if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
        say "Installing the extension's npm packages"
        npm ci --no-audit --no-fund
    fi
}
