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
root=${DESTDIR:-}$PREFIX
MANIFEST=lib/fpmap/manifest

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

# Folders end in a slash, and come after what they hold.
list_new_entries() {
    local folder
    find "$tree" ! -type d -printf '%P\n' | sort
    find "$tree" -depth -type d -printf '%P/\n' | while read -r folder; do
        [ -d "$root/$folder" ] || echo "$folder"
    done
}

# Says so before anything is removed or copied.
check_writable() {
    local folder
    find "$tree" -type d -printf '%P\n' | while read -r folder; do
        folder=$root/$folder
        while [ ! -e "$folder" ]; do
            folder=$(dirname "$folder")
        done
        [[ -d $folder && -w $folder ]] || fail "cannot write in $folder: use sudo, or another PREFIX"
    done
}

# A folder in which someone has put files of their own stays.
remove_installation() {
    local entry
    local -a entries files=() folders=()
    mapfile -t entries <"$root/$MANIFEST"
    for entry in "${entries[@]}"; do
        if [[ $entry != */ ]]; then
            files+=("$root/$entry")
        elif [ -d "$root/$entry" ]; then
            folders+=("$root/$entry")
        fi
    done
    rm -f -- "${files[@]}"
    rm -- "$root/$MANIFEST"
    [ ${#folders[@]} = 0 ] || rmdir --ignore-fail-on-non-empty -- "${folders[@]}"
}

# The list goes first, so that an installation that fills the disk can still be removed. Folders
# that are there already keep their owner and mode, and may be links.
copy_tree() {
    local entries
    entries=$(list_new_entries)
    mkdir -p -- "$root/${MANIFEST%/*}"
    echo "$entries" >"$root/$MANIFEST"
    find "$tree" ! -type d -printf '%P\n' |
        tar -C "$tree" -cf - -T - | tar -C "$root" -xmf - --no-same-owner
}

name_missing_programs() {
    local program need path
    while read -r program need; do
        if ! path=$(type -P "$program") || in_checkout "$path"; then
            say "$need $program on the PATH, and this machine has none outside the checkout"
        fi
    done <<<$'gnuplot figures need\nc++ the CPU device needs'
}

case $1 in
install)
    build=$2
    tree=$(mktemp -d)
    trap 'rm -rf "$tree"' EXIT
    make_tree
    check_writable
    [ ! -e "$root/$MANIFEST" ] || remove_installation
    copy_tree
    if [ -z "${DESTDIR:-}" ]; then
        scripts/setup.sh runtime
        name_missing_programs
    fi
    echo "fpmap $(version_of_build) is installed in $root"
    ;;
uninstall)
    [ -e "$root/$MANIFEST" ] || fail "\`make install\` has put nothing in $root: it has no $MANIFEST"
    remove_installation
    echo "fpmap is removed from $root"
    ;;
esac
