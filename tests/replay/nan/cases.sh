# shellcheck shell=bash
# What `fpmap exec --nan` must find in program.c, which $APP is a build of. The truth follows from
# kernels.cl, in which thread i starts with 1 + i / 4.

# ask STATUS [OPTION...] -- ARGUMENT...: leaves the record in ./record, and the words in ./said.
ask() {
    local expected=$1 status=0 options=()
    shift
    while [ "$1" != -- ]; do
        options+=("$1")
        shift
    done
    enter
    mkdir user
    (cd user && "$FPMAP" exec --nan --json "${options[@]}" -- "$APP" "${@:2}") >records 2>said || status=$?
    grep '"name":"nan"' records | tee record
    cat said
    [ $status = "$expected" ]
}

# has FIELD VALUE: in the record itself, and not in one of the births that it lists.
has() {
    sed -E 's/^\{//; :strip; s/\{[^{}]*\}//g; t strip' record | grep -qE "\"$1\":\"?$2\"?[,}]"
}

line_marked() {
    grep -n "/\* $1 \*/" "$KERNELS/kernels.cl" | cut -d: -f1
}

# born KERNEL MARK LAUNCH RESULT
born() {
    has outcome born
    has kernel "$1"
    has file '[^"]*kernels\.cl'
    has line "$(line_marked "$2")"
    has launch "$3"
    has result "$4"
    grep -q "is born at kernels.cl:$(line_marked "$2") in $1, launch $3" said
}

the_nan_that_lasts_is_named_and_harmless_infinities_are_passed_over() {
    ask 1 -- late best
    born late late 17 nan
    has operands '\["-0.0625"\]'
    has thread 0
    has runs 4
    grep -q "^Passed over.* kernels.cl:$(line_marked limit) in late, launch 0: 0.1 / 0 = inf" said
}

a_line_that_is_harmless_at_first_is_named_with_the_launch_that_is_not() {
    ask 1 -- ghost
    born ghost ghost 9 nan
    has harmless_launch 0
}

a_nan_is_traced_back_to_the_overflow_that_it_was_made_of() {
    ask 1 -- overflow
    born overflow overflows 10 inf
    grep -q "made of an infinity is at kernels.cl:$(line_marked cancels) in overflow, launch 10" said
}

a_mask_is_harmless_until_it_covers_a_row() {
    ask 1 -- mask
    has launch 7
    grep -q "kernels.cl:$(line_marked shifts) in mask, launch 7.*-inf - -inf = nan" said
}

a_program_that_only_fails_is_traced_too() {
    ask 1 -- flag check
    born flag flagged 5 nan
    has symptom 'the program exits with status 3'
    ask 1 -- clean check
    has outcome 'fails anyway'
    has verdict 'not shown'
}

a_nan_among_the_inputs_is_not_put_down_to_a_kernel() {
    ask 1 -- late input
    has outcome outside
    has verdict 'not met'
}

a_finite_answer_passes_unless_a_dropped_nan_decides_it() {
    ask 0 -- harmless
    has outcome finite
    grep -q '^Born, and gone before the answer' said
    ask 1 -- swallowed
    has outcome swallowed
    grep -q "^Suspect: kernels.cl:$(line_marked swallowed) " said
}

an_overflow_that_only_float_would_have_is_found_in_that_mode() {
    ask 0 -- large
    grep -q '^No kernel makes a NaN or an infinity' said
    ask 1 --as f32 -- large
    born large large 0 inf
}

# shellcheck disable=SC2034
NAN_CASES=(
    the_nan_that_lasts_is_named_and_harmless_infinities_are_passed_over
    a_line_that_is_harmless_at_first_is_named_with_the_launch_that_is_not
    a_nan_is_traced_back_to_the_overflow_that_it_was_made_of
    a_mask_is_harmless_until_it_covers_a_row
    a_program_that_only_fails_is_traced_too
    a_nan_among_the_inputs_is_not_put_down_to_a_kernel
    a_finite_answer_passes_unless_a_dropped_nan_decides_it
    an_overflow_that_only_float_would_have_is_found_in_that_mode
)
