# Turns the PTX of a function `subject` that calls nothing into a CUDA function of inline PTX. A
# kernel then holds it with no call, which would bias its timing.
#
#   awk -f inline-ptx.awk -v name=NAME -v type=float -v parameters='float x' -v origin=TEXT FILE
#
# Tables become C arrays, so that every inlined copy shares them. Registers lose their % and gain a
# prefix, or they would hide those that the compiler gives the operands.

function refuse(reason) {
    print reason >"/dev/stderr"
    refused = 1
    exit 1
}

# .global .align 8 .b8 NAME[16] = {1, 2, ...};   or   .global .align 4 .f32 NAME = 0f33800000;
function take_table(line,    word, symbol, size, values, element) {
    sub(/^[ \t]*(\.(visible|weak) +)?/, "", line)
    split(line, word, /[ \t]+/)
    symbol = size = word[5]
    sub(/[[;].*/, "", symbol)
    size = sub(/.*\[/, "", size) ? size + 0 : 1
    values = sub(/^[^=]*= *\{?/, "", line) ? line : "0"
    gsub(/[};]/, "", values)
    gsub(/0[fd]/, "0x", values)
    element = word[4] ~ /64/ ? "long long" : word[4] ~ /32/ ? "int" : word[4] ~ /16/ ? "short" : "char"
    tables[++table_count] = symbol
    spaces[table_count] = word[1] == ".const" ? "const" : "global"
    arrays = arrays sprintf("static %s __align__(%d) unsigned %s %s_table%d[%d] = {",
        word[1] == ".const" ? "__constant__" : "__device__", word[3], element, name, table_count,
        size) values "};\n"
}

function replace_word(line, old, new,    done, at, after) {
    while ((at = index(line, old)) > 0) {
        after = substr(line, at + length(old))
        done = done substr(line, 1, at - 1) (after ~ /^[A-Za-z0-9_$]/ ? old : new)
        line = after
    }
    return done line
}

function take_instruction(line,    word, i) {
    sub(/[ \t]*\/\/.*/, "", line)
    gsub(/[ \t]+/, " ", line)
    sub(/^ /, "", line)
    gsub(/%/, "z_", line)
    gsub(/"/, "\\\"", line)
    split(line, word, /[] ,;[]+/)
    if (line ~ /^ld\.param/) {
        line = "mov.b" bits " " word[2] ", %" (line ~ /_param_0/ ? 1 : 2) ";"
    } else if (line ~ /^st\.param/) {
        line = "mov.b" bits " %0, " word[3] ";"
    } else if (line == "ret;") {
        line = "bra z_end;"
    }
    for (i = 1; i <= table_count; i++) {
        line = replace_word(line, tables[i], "z_table" i)
    }
    if (line != "") {
        body = body "        \"" line "\\n\"\n"
    }
}

BEGIN {
    bits = type == "float" ? 32 : 64
    constraint = type == "float" ? "f" : "d"
}

/^\.extern/ || (/\.func/ && !/ subject\(/) {
    sub(/\($/, "")
    refuse("it calls " $NF)
}
!inside && /^[ \t]*(\.(visible|weak) +)?\.(global|const) / { take_table($0) }
/^}/ { inside = 0 }
inside { take_instruction($0) }
/^\{/ { inside = 1 }

END {
    if (refused || body == "") {
        exit 1
    }
    inputs = "\"" constraint "\"(x)" (parameters ~ /,/ ? ", \"" constraint "\"(y)" : "")
    for (i = 1; i <= table_count; i++) {
        inputs = inputs ", \"l\"(" name "_table" i ")"
        addresses = addresses sprintf("        \".reg .b64 z_table%d; cvta.to.%s.u64 z_table%d, %%%d;\\n\"\n",
            i, spaces[i], i, i + (parameters ~ /,/ ? 2 : 1))
    }
    printf "/* %s. The LLVM Project's licence applies: https://llvm.org/LICENSE.txt */\n", origin
    printf "%sstatic __device__ __forceinline__ %s %s(%s)\n{\n", arrays, type, name, parameters
    printf "    %s result;\n    asm(\"{\\n\"\n%s%s", type, addresses, body
    printf "        \"z_end:\\n}\"\n        : \"=%s\"(result)\n        : %s);\n", constraint, inputs
    printf "    return result;\n}\n"
}
