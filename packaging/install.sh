#!/usr/bin/env bash
# Puts fpmap into $DESTDIR$PREFIX, or takes it out.
#
#   packaging/install.sh install BUILD
#   packaging/install.sh uninstall
#
# The installation lists its own files, and the folders that were made for them, so any checkout
# can remove it. Nothing is written in the checkout, which may be another user's.
set -euo pipefail
# shellcheck source=packaging/tree.sh
source packaging/tree.sh

[[ $PREFIX == /* ]] || fail "PREFIX must start with /, and '$PREFIX' does not"
root=$(realpath -m -- "${DESTDIR:-}$PREFIX")
manifest=$root/lib/fpmap/manifest

make_tree() {
    lay_out
    repoint_binaries
    { libraries_of "$build/fpmap" && nvidia_libraries; } | only_in_checkout | carry_into lib/fpmap
    nvidia_tools | only_in_checkout | carry_into lib/fpmap 755
    drop_links_into_checkout
    name_libraries_left_behind
    if [ -n "$(nvidia_libraries | only_in_checkout)" ]; then
        say "CUDA's headers stay in the checkout: its 16-bit math functions will need CUDA_HOME"
    fi
}

# Fails unless the folder, or else the nearest above it that exists, can be written.
check_writable() {
    local folder=$1
    while [ ! -e "$folder" ]; do
        folder=$(dirname "$folder")
    done
    [[ -d $folder && -w $folder ]] || fail "cannot write in ${folder%/}: use sudo, or another PREFIX"
}

# In the manifest a folder ends in a slash, and comes after what it holds.
listed_files() {
    [ ! -e "$manifest" ] || sed '/\/$/d' "$manifest"
}

listed_folders() {
    [ ! -e "$manifest" ] || sed -n '/\/$/p' "$manifest"
}

folders_to_make() {
    local folder
    find "$tree" -type d -printf '%P/\n' | while read -r folder; do
        check_writable "$root/$folder"
        [ -d "$root/$folder" ] || echo "$folder"
    done
}

remove_listed_files() {
    [ ! -e "$manifest" ] || listed_files | (cd "$root" && xargs -d '\n' rm -f --)
}

# The manifest goes first, so that an installation that fills the disk can still be removed. Folders
# that are there already keep their owner and mode, and may be links.
copy_tree() {
    local files folders
    files=$(find "$tree" ! -type d -printf '%P\n' | sort)
    folders=$({ listed_folders && folders_to_make; } | LC_ALL=C sort -ru)
    remove_listed_files
    mkdir -p "${manifest%/*}"
    printf '%s\n' "$files" ${folders:+"$folders"} >"$manifest"
    (cd "$tree" && xargs -d '\n' cp -P --parents --remove-destination -t "$root" <<<"$files")
}

# A folder in which someone has put files of their own stays.
remove_installation() {
    local folder
    local -a folders
    mapfile -t folders < <(listed_folders)
    remove_listed_files
    rm "$manifest"
    for folder in "${folders[@]}"; do
        [ ! -d "$root/$folder" ] || rmdir --ignore-fail-on-non-empty "$root/$folder"
    done
}

say_if_missing() {
    local program=$1 purpose=$2 path
    if ! path=$(type -P "$program") || in_checkout "$path"; then
        say "for $purpose, put $program on the PATH: this machine has none outside the checkout"
    fi
}

case $1 in
install)
    build=$2
    tree=$(mktemp -d)
    trap 'rm -rf "$tree"' EXIT
    make_tree
    copy_tree
    if [ -z "${DESTDIR:-}" ]; then
        scripts/setup.sh runtime
        say_if_missing gnuplot figures
        say_if_missing c++ 'the CPU device'
    fi
    echo "fpmap $(version_of_build) is installed in $root"
    ;;
uninstall)
    [ -e "$manifest" ] || fail "\`make install\` has put nothing in $root: there is no $manifest"
    check_writable "${manifest%/*}"
    remove_installation
    echo "fpmap is removed from $root"
    ;;
esac
