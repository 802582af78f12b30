#!/usr/bin/env bash
# `fpmap exec` on a GPU. The truth is the program's real build in float.
# shellcheck source=tests/replay/recorded.sh
source tests/replay/recorded.sh

ARCH=$(nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d .)
if ! [[ $ARCH =~ ^[0-9]+$ ]] || ! command -v nvcc >/dev/null; then
    echo "ok - all # SKIP it needs an NVIDIA GPU and nvcc"
    exit 0
fi

SOURCE=$PWD/tests/replay/exec/ways.cu
nvcc -arch="sm_$ARCH" -DREAL=float "$SOURCE" -o "$WORK/float" &
nvcc -arch="sm_$ARCH" -DREAL=double -lineinfo "$SOURCE" -o "$WORK/double" &
nvcc -arch="sm_$ARCH" -DREAL=double -rdc=true "$SOURCE" -o "$WORK/separate" &
nvcc -gencode "arch=compute_$ARCH,code=sm_$ARCH" -DREAL=double "$SOURCE" -o "$WORK/bare" &
nvcc -arch="sm_$ARCH" tests/replay/exec/library.cu -lcublas -o "$WORK/library" &
wait

# study STATUS ARGUMENT...: runs exec, with its records in ./records and the rest in ./said.
study() {
    local expected=$1 status=0
    shift
    enter
    "$FPMAP" exec --json "$@" >records 2>said || status=$?
    cat said
    [ $status = "$expected" ]
}

# field FIELD NAME: of the first record of that name.
field() {
    grep -m1 "\"name\":\"$2\"" records | sed -nE "s/.*\"$1\":\"?([^,}\"]*).*/\\1/p"
}

is_true() {
    echo "# $1"
    awk "BEGIN { exit !($1) }"
}

line_marked() {
    grep -n "/\* $1 \*/" "$SOURCE" | cut -d: -f1
}

# is_emulated WAY [COMMAND...]
is_emulated() {
    local real command=("${@:2}")
    real=$("$WORK/float" "$1")
    study 1 --tolerance 1e-6 -- "${command[@]:-$WORK/double}" "$1"
    [ "$(field verdict summary)" = 'not met' ]
    is_true "$(field value output) == ${real#result } && $(field covered summary) == 1"
}

every_way_of_launching_gives_the_real_builds_bits() {
    local way
    for way in plain captured nodes texture threads cooperative reset abrupt; do
        echo "# $way"
        is_emulated $way
    done
}

a_child_process_and_separate_compilation_do_too() {
    is_emulated plain timeout 60 "$WORK/separate"
}

arrays_are_judged_when_nothing_is_printed() {
    local way
    for way in pitched managed captured_copy; do
        study 1 --tolerance 1e-6 -- "$WORK/double" $way
        [ "$(field verdict summary)" = 'not met' ]
        is_true "($(field worst_error summary) / 1.5e-5 - 1) ^ 2 < 1e-4"
    done
}

# The update is 0.38 of a float's last place. With the same random number in every launch of the
# graph, u would never move, or would move by a whole place each time.
a_graph_gets_new_noise_each_time_it_is_launched() {
    study 0 --as f32+sr --samples 2 -- "$WORK/double" captured
    is_true "$(field worst_error summary) > 0 && $(field worst_error summary) < 4e-6"
}

blame_finds_the_line() {
    study 1 --tolerance 1e-6 --blame -- "$WORK/double" captured
    grep "ways.cu:$(line_marked 'the update that is lost')" said
}

a_nan_is_traced_through_a_graph() {
    study 1 --nan -- "$WORK/double" not_a_number
    grep '"name":"nan"' records | grep "\"line\":$(line_marked 'the NaN that lasts')," | grep '"launch":294,'
}

other_data_that_is_moved_as_doubles_gives_no_false_miss() {
    local real
    real=$("$WORK/float" tagged)
    study 0 --tolerance 1e-6 -- "$WORK/double" tagged
    is_true "$(field value output) == ${real#result }"
    study 1 --tolerance 1e-6 -- "$WORK/double" paired
    [ "$(field verdict summary)" = 'not shown' ]
    grep 'only copy' said
}

a_library_with_no_ptx_leaves_the_verdict_not_shown() {
    study 1 --tolerance 1e-3 -- "$WORK/library"
    [ "$(field verdict summary)" = 'not shown' ]
    is_true "$(field covered summary) > 0 && $(field covered summary) < 1"
}

a_program_with_no_ptx_is_told_how_to_get_it() {
    study 3 -- "$WORK/bare" plain
    grep "code=compute_$ARCH" said
}

run_tests every_way_of_launching_gives_the_real_builds_bits a_child_process_and_separate_compilation_do_too \
    arrays_are_judged_when_nothing_is_printed a_graph_gets_new_noise_each_time_it_is_launched blame_finds_the_line \
    a_nan_is_traced_through_a_graph a_library_with_no_ptx_leaves_the_verdict_not_shown \
    a_program_with_no_ptx_is_told_how_to_get_it other_data_that_is_moved_as_doubles_gives_no_false_miss
