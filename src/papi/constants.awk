# Writes one of the PAPI interface's headers of constants, in any POSIX awk:
#   awk -v header=NAME -f constants.awk constants.txt presets.def

function fail(message) {
    printf "%s:%d: %s\n", FILENAME, FNR, message >"/dev/stderr"
    failed = 1
    exit 1
}

function hexadecimal(text,    i, sum) {
    for (i = 3; i <= length(text); i++)
        sum = sum * 16 + index("0123456789abcdef", tolower(substr(text, i, 1))) - 1
    return sum
}

# The terms of an | share no bits, so they can be added.
function evaluate(text,    terms, i, sum) {
    if (text ~ /^-?[0-9]+$/)
        return text + 0
    if (text ~ /^0x[0-9a-fA-F]+$/)
        return hexadecimal(text)
    if (text ~ /^1<</)
        return 2 ^ evaluate(substr(text, 4))
    for (i = split(text, terms, "|"); i > 0; i--) {
        if (!(terms[i] in values))
            fail("unknown value " terms[i])
        sum += values[terms[i]]
    }
    return sum
}

# Fortran has only signed integers, and no literal for the least of them.
function fortran_literal(value) {
    if (value == SIGN_BIT)
        return "(-2147483647-1)"
    return sprintf("%.0f", value > SIGN_BIT ? value - 2 * SIGN_BIT : value)
}

# Every line suits both fixed form, with its 72 columns, and free form.
function write_fortran(name, value,    literal, line) {
    literal = fortran_literal(value)
    if (header == "fpapi.h") {
        print "#define " name " " literal
    } else if (header == "f77papi.h") {
        print "      INTEGER " name "\n      PARAMETER (" name "=" literal ")"
    } else {
        line = "      INTEGER, PARAMETER :: " name " = " literal
        print (length(line) <= 72 ? line : "      INTEGER,PARAMETER::" name "=" literal)
    }
}

function write_c(name, value) {
    if (in_enum)
        printf "%s    %s = %.0f", (enumerators++ ? ",\n" : ""), name, value
    else
        printf(value < 0 ? "#define %s (%.0f)\n" : value >= SIGN_BIT ? "#define %s %.0fU\n" : \
               "#define %s %.0f\n", name, value)
}

function end_enum() {
    if (in_enum && header == CONSTANTS)
        print "\n}" (enum_type == "" ? "" : " " enum_type) ";"
    in_enum = 0
}

function comment(text) {
    print (header ~ /^f[0-9]/ ? "! " text : "/* " text " */")
}

function write_c_presets(    i) {
    print "#define PAPI_PRESET_MASK ((int)0x80000000)\n#define PAPI_PRESET_AND_MASK 0x7FFFFFFF"
    print "#define PAPI_NATIVE_MASK ((int)0x40000000)\n#define PAPI_NATIVE_AND_MASK 0xBFFFFFFF"
    print "#define PAPI_UE_MASK ((int)0xC0000000)\n#define PAPI_UE_AND_MASK 0x3FFFFFFF"
    print "#define USER_EVENT_OPERATION_LEN 512\n\n#include \"" CONSTANTS "\"\n\nenum {"
    presets[preset_count] = "PAPI_END"
    for (i = 0; i <= preset_count; i++)
        print "    " presets[i] "_idx" (i < preset_count ? "," : "\n};\n")
    for (i = 0; i <= preset_count; i++)
        print "#define " presets[i] " (" presets[i] "_idx | PAPI_PRESET_MASK)"
}

BEGIN {
    SIGN_BIT = 2147483648
    CONSTANTS = "papiConstants.h"
    PRESETS = "papiStdEventDefs.h"
    fortran = header ~ /^f/
    preset_count = 0
    comment("Hotline's PAPI interface. Generated from constants.txt and presets.def.")
    if (!fortran) {
        guard = header == PRESETS ? "_PAPISTDEVENTDEFS" : "HOTLINE_PAPI_CONSTANTS_H"
        print "#ifndef " guard "\n#define " guard "\n"
    }
}

# A preset's code is its place in the list.
FILENAME ~ /\.def$/ {
    if (split($0, words, /[(,]/) > 1 && words[1] == "HOTLINE_PRESET")
        presets[preset_count++] = words[2]
    next
}

/^#/ || NF == 0 || header == PRESETS { next }

$1 == "=" {
    end_enum()
    only_fortran = 0
    print ""
    comment(substr($0, 3))
    next
}

$1 == "fortran" {
    only_fortran = 1
    next
}

$1 == "enum" {
    in_enum = 1
    enum_type = $2
    enumerators = 0
    last = -1
    if (!fortran)
        print (enum_type == "" ? "enum {" : "typedef enum {")
    next
}

{
    last = NF == 1 && in_enum ? last + 1 : evaluate($2)
    values[$1] = last
    if (fortran)
        write_fortran($1, last)
    else if (!only_fortran)
        write_c($1, last)
}

END {
    if (failed)
        exit 1
    if (preset_count == 0)
        fail("no presets")
    end_enum()
    if (header == PRESETS)
        write_c_presets()
    if (fortran) {
        print ""
        comment("Preset events")
        for (i = 0; i < preset_count; i++)
            write_fortran(presets[i], SIGN_BIT + i)
    } else {
        print "\n#endif"
    }
}
