# Writes a library's section 3 man pages from its headers, so that each contract has one copy.
#
#   awk -v folder=DIR -v library=NAME -v package=PC-NAME -v header=HEADER -f man3.awk FILE...
#
# In a header, a comment that begins with two stars starts a topic, and its first line is the
# summary. The topic has all declarations up to the next such comment, and the comments between
# them are its description. Each of its functions gets a page with the whole topic. The opening
# comment of the first file is on every page, and makes the overview.
#
# In comments, an empty line parts paragraphs, indented lines stay as they are, and `backticks` mark
# arguments. Later files add what belongs to those functions: the types that they use, their Fortran
# subroutines, the texts of the error codes, and the examples that call them.

BEGIN {
    CODE_WIDTH = 71
    FORTRAN_TYPE["long long"] = FORTRAN_TYPE["unsigned long"] = "INTEGER*8"
    FORTRAN_TYPE["PAPI_dmem_info_t"] = "INTEGER*8"
    FORTRAN_TYPE["float"] = "REAL*4"
    FORTRAN_TYPE["char"] = "CHARACTER*(*)"
    FORTRAN_TYPE["fortran_handler"] = "EXTERNAL"
    FORTRAN_ARRAYS = "^(buffer|codes|indexes|values)$"
}

function fail(message) {
    print "man3.awk: " FILENAME ": " message > "/dev/stderr"
    failed = 1
    exit 1
}

# Takes the next identifier off the global `rest`, leaving what came before it in `skipped`.
function next_word(    word) {
    if (!match(rest, /[A-Za-z_][A-Za-z0-9_]*/))
        return ""
    skipped = substr(rest, 1, RSTART - 1)
    word = substr(rest, RSTART, RLENGTH)
    rest = substr(rest, RSTART + RLENGTH)
    return word
}

# Reading ------------------------------------------------------------------------------------------

# The comment that starts on this line, without its marks.
function read_comment(    text, line, is_last) {
    do {
        line = $0
        is_last = sub(/ *\*\/$/, "", line)
        sub(/^(\/\*\*?| \*) ?/, "", line)
        text = text line "\n"
    } while (!is_last && (getline) > 0)
    return text
}

# The declaration that starts on this line.
function read_declaration(    text, is_block) {
    text = $0
    is_block = /\{$/
    while ((is_block ? !/^\}/ : /^#/ ? /\\$/ : !/;/) && (getline) > 0)
        text = text "\n" $0
    return text
}

function name_page(name, topic) {
    topic_of[name] = topic
    names[topic] = names[topic] " " name
}

function take_comment(    starts_topic, text, end) {
    starts_topic = /^\/\*\*/
    text = read_comment()
    end = index(text, "\n")
    if (starts_topic) {
        summary[topic = ++topics] = substr(text, 1, end - 1)
        description[topic] = substr(text, end + 1)
    } else if (!title) {
        title = substr(text, 1, end - 1)
        sub(/^[^:]*: /, "", title)
        conventions = substr(text, end + 1)
    } else if (topic) {
        description[topic] = description[topic] "\n" text
    } else {
        type_comment = "/* " substr(text, 1, length(text) - 1) " */\n"
    }
}

function take_declaration(    text, name) {
    text = read_declaration()
    if (!topic) {
        if (text ~ /^typedef/ && match(text, /[A-Za-z0-9_]+_t(;$|\)\()/)) {
            name = substr(text, RSTART, RLENGTH)
            sub(/[;)(]+$/, "", name)
            type_text[name] = type_comment text
        }
    } else if (text !~ /^(#|typedef)|\{/ && match(text, /[A-Za-z0-9_]+\(/)) {
        name_page(substr(text, RSTART, RLENGTH - 1), topic)
        functions[topic] = functions[topic] fold(text, 8) "\n"
    } else {
        types[topic] = types[topic] text "\n\n"
        if (match(text, /^struct [a-z_]+ \{/))
            structure[topic] = substr(text, 8, RLENGTH - 9)
    }
}

# Refolds code so that it fits a terminal: after commas and brackets, or anywhere in a comment.
function fold(text, indent,    breaks, line, folded, piece) {
    gsub(/\n */, " ", text)
    breaks = text ~ /\/\*/ ? "[^ ] +" : ", |[a-z]\\("
    for (; text != ""; text = substr(text, length(piece) + 1)) {
        piece = match(text, breaks) ? substr(text, 1, RSTART + RLENGTH - 1) : text
        if (line != "" && length(line piece) > CODE_WIDTH) {
            sub(/ +$/, "", line)
            folded = folded line "\n"
            line = sprintf("%" (indent + length(piece) < CODE_WIDTH - 8 ? indent : 8) "s", "")
        }
        line = line piece
    }
    return folded line
}

function fold_lines(text,    lines, count, i, folded, start) {
    gsub(/\n *\* /, " ", text)
    count = split(text, lines, /\n/)
    for (i = 1; i < count; i++) {
        start = index(lines[i], "/*")
        folded = folded fold(lines[i], start ? start + 2 : 8) "\n"
    }
    return folded
}

# Such as "const int *set", which sets the globals `argument` and `argument_type`.
function translate_argument(declaration) {
    sub(/^const /, "", declaration)
    match(declaration, /\*[a-z_]+/)
    argument = substr(declaration, RSTART + 1, RLENGTH - 1)
    argument_type = substr(declaration, 1, RSTART - 2)
    if (declaration ~ /\(\*/)
        argument_type = "EXTERNAL"
    else
        argument_type = argument_type in FORTRAN_TYPE ? FORTRAN_TYPE[argument_type] : "INTEGER"
}

function fortran_call(name, parts, count,    i, list, kinds, order, of_kind, text) {
    for (i = 3; i <= count; i++) {
        if (parts[i] !~ /\*/) # void, or the hidden length of a string
            continue
        translate_argument(parts[i])
        list = list (list ? ", " : "") argument
        if (!(argument_type in of_kind))
            order[++kinds] = argument_type
        of_kind[argument_type] = of_kind[argument_type] ", " argument \
            (argument ~ FORTRAN_ARRAYS ? "(*)" : "")
    }
    text = fold("call " name "(" list ")", 8) "\n"
    for (i = 1; i <= kinds; i++)
        text = text fold("    " order[i] substr(of_kind[order[i]], 2), 8) "\n"
    return text
}

function take_subroutine(    text, parts, count, owner) {
    for (text = $0; !/\)$/ && (getline) > 0; text = text $0)
        continue
    gsub(/^PAPI_FORTRAN\(|\)$/, "", text)
    count = split(text, parts, /, +/)
    rest = "PAPI_" parts[1] " " note
    while ((owner = next_word()) != "" && !(owner in topic_of && owner ~ /^PAPI_/))
        continue
    if (owner == "")
        fail("PAPIF_" parts[1] " needs a comment that names its C function")
    owner = topic_of[owner]
    name_page("PAPIF_" parts[1], owner)
    subroutines[owner] = subroutines[owner] fortran_call("PAPIF_" parts[1], parts, count)
    fortran_notes[owner] = fortran_notes[owner] "\n" note
    note = ""
}

function take_example_line(    word, file) {
    file = FILENAME
    sub(/.*\//, "", file)
    rest = $0
    while ((word = next_word()) != "")
        if (word in topic_of && !is_example[topic_of[word], file]++)
            examples[topic_of[word]] = examples[topic_of[word]] ", " file
}

FNR == 1 || /^#ifdef __cplusplus/ { topic = 0 }
/^$/ { type_comment = "" }
FILENAME ~ /examples\/[^\/]*$/ { take_example_line(); next }
FILENAME ~ /\.h$/ {
    if (/^\/\*/)
        take_comment()
    else if (/^(typedef|#define)/ || (topic && /^[A-Za-z_]/))
        take_declaration()
    next
}
/^\/\*\* / { note = read_comment() }
/^PAPI_FORTRAN\(/ { take_subroutine() }
/^ +\[-PAPI_E[A-Z_]+\] = "/ {
    split($0, quoted, /"/)
    errors = errors ".TP 20\n.B " substr($1, 3, length($1) - 3) "\n" quoted[2] "\n"
}

# Writing ------------------------------------------------------------------------------------------

function put(text) {
    printf "%s", text > page
}

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return text
}

# Makes functions bold, and notes those of other topics for SEE ALSO.
function mark(line, topic,    word, marked) {
    rest = escape(line)
    while ((word = next_word()) != "") {
        if (word in topic_of && topic_of[word] != topic && index(see_also, " " word " ") == 0)
            see_also = see_also ".BR " word " (3),\n"
        marked = marked skipped (word in topic_of ? "\\fB" word "\\fP" : word)
    }
    marked = marked rest
    while (sub(/`/, is_quoting ? "\\fR" : "\\fI", marked))
        is_quoting = !is_quoting
    return marked
}

function put_verbatim(text) {
    text = escape(text)
    gsub(/\n/, "\n\\\\\\&", text)
    put(".PP\n.nf\n\\&" substr(text, 1, length(text) - 2) ".fi\n")
}

function put_prose(text, topic,    lines, count, i, block, in_paragraph) {
    count = split(text, lines, /\n/)
    for (i = 1; i <= count; i++) {
        if (lines[i] ~ /^    /) {
            block = block substr(lines[i], 3) "\n"
            continue
        }
        if (block)
            put_verbatim(block)
        if (lines[i] != "")
            put((in_paragraph && !block ? "" : ".PP\n") "\\&" mark(lines[i], topic) "\n")
        in_paragraph = lines[i] != ""
        block = ""
    }
}

# The definitions of the types that `text` names, and of those that they hold by value.
function definitions(text, seen, is_member,    word, found, list, count, i, result) {
    rest = text
    while ((word = next_word()) != "")
        if (word in type_text && !(is_member && rest ~ /^ \*/) && !seen[word]++)
            found = found " " word
    count = split(found, list, " ")
    for (i = 1; i <= count; i++)
        result = result type_text[list[i]] "\n\n" definitions(type_text[list[i]], seen, 1)
    return result
}

function start_page(name, purpose) {
    page = folder "/" name ".3"
    see_also = ""
    put(".TH " name " 3 \"\" Hotline \"Hotline Manual\"\n.nh\n.ad l\n.SH NAME\n")
    put(name " \\- " tolower(substr(purpose, 1, 1)) substr(purpose, 2) "\n.SH SYNOPSIS\n")
    put_verbatim("#include <" header ">\n")
}

function put_build_command() {
    put_verbatim("cc program.c $(pkg-config --cflags --libs " package ")\n")
}

function end_page(last) {
    put(".SH SEE ALSO\n" see_also ".BR " last "\n")
    close(page)
}

function put_topic(name, topic,    seen, used) {
    start_page(name, summary[topic])
    if (functions[topic])
        put_verbatim(functions[topic])
    put_build_command()
    put(".SH DESCRIPTION\n")
    put_prose(description[topic], topic)
    used = types[topic] definitions(functions[topic] description[topic], seen, 0)
    if (used) {
        put(".SH TYPES\n")
        put_verbatim(fold_lines(substr(used, 1, length(used) - 1)))
    }
    if (subroutines[topic]) {
        put(".SH FORTRAN\n")
        put_verbatim("include 'f90papi.h'\n\n" subroutines[topic])
        put_prose(fortran_notes[topic], topic)
    }
    put(".SH NOTES\n")
    put_prose(conventions, topic)
    if (examples[topic])
        put(".SH EXAMPLES\nInstalled in share/doc/hotline/examples:\n" substr(examples[topic], 3) "\n")
    end_page(library " (3)")
}

function put_overview(    topic, list) {
    start_page(library, title)
    put_build_command()
    put(".SH DESCRIPTION\n")
    put_prose(conventions, 0)
    see_also = ""
    for (topic = 1; topic <= topics; topic++) {
        list = substr(names[topic], 2)
        gsub(/ /, ", ", list)
        put(".TP\n.B " summary[topic] "\n" list "\n")
    }
    if (errors)
        put(".SH ERRORS\n" errors)
    end_page("hotline (1)")
}

END {
    if (failed)
        exit 1
    for (topic = 1; topic <= topics; topic++)
        if (!names[topic])
            name_page(structure[topic], topic)
    for (name in topic_of)
        put_topic(name, topic_of[name])
    put_overview()
}
