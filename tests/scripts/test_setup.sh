#!/usr/bin/env bash
# What set-up installs, and how.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

# Runs setup.sh on a made-up machine, which has the named tools, as stubs, and no library.
setup_with() {
    local user=$1 machine tool
    shift
    machine=$(mktemp -d)
    mkdir "$machine/bin"
    cp -R scripts "$machine"
    for tool in bash dirname awk xargs echo env sort realpath; do
        ln -s "$(type -P $tool)" "$machine/bin/$tool"
    done
    printf '#!/bin/sh\necho %s\n' "$user" >"$machine/bin/id"
    for tool in "$@"; do
        printf '#!/bin/sh\nexit 1\n' >"$machine/bin/$tool"
    done
    chmod +x "$machine/bin/id" "${@/#/$machine/bin/}"
    env -u CC -u CXX PATH="$machine/bin" "$machine/scripts/setup.sh" --dry-run "${PURPOSE:-test}" 2>&1
}

setup_uses_the_system_with_root() {
    setup_with 0 cc apt-get micromamba | grep 'apt-get install .*libmpfr-dev.*gnuplot-nox'
    setup_with 0 cc dnf | grep 'dnf install .*mpfr-devel'
}

setup_uses_conda_forge_without_root() {
    setup_with 1000 cc apt-get micromamba | grep 'micromamba create .*\.deps .*conda-forge .*mpfr'
}

setup_gets_a_pocl_and_its_clang_for_opencl() {
    local said
    said=$(PURPOSE=opencl setup_with 0 cc apt-get micromamba)
    grep 'micromamba create .*\.deps/opencl .*pocl-cpu' <<<"$said"
    grep 'apt-get install .*clang-19' <<<"$said"
}

setup_gets_libclang_where_there_is_none() {
    export LIBCLANG_ROOT=$TMPDIR
    PURPOSE=build setup_with 0 cc apt-get | grep 'apt-get install .*libclang-19-dev'
    PURPOSE=build setup_with 0 cc dnf | grep 'dnf install .*clang-devel'
    PURPOSE=build setup_with 1000 cc micromamba | grep 'micromamba create .*\.deps/libclang .*clangdev'
}

setup_otherwise_names_the_packages_and_fails() {
    local said status=0
    said=$(setup_with 1000 cc apt-get) || status=$?
    [ $status = 1 ]
    grep 'Debian, Ubuntu: .*libmpfr-dev' <<<"$said"
    [[ $said != *libc6-dev* ]]
}

run_tests setup_uses_the_system_with_root setup_uses_conda_forge_without_root \
    setup_gets_a_pocl_and_its_clang_for_opencl setup_gets_libclang_where_there_is_none \
    setup_otherwise_names_the_packages_and_fails
