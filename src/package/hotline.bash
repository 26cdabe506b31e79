# Bash completion for hotline. It asks the program for its commands, options and values, so it
# fits whichever release is run.
# shellcheck shell=bash

_hotline_offer() {
    mapfile -t COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${cur#"${2-}"}")
}

# Prints a line for each option in $help: its name, then the placeholder of any value, which is in
# brackets if the value may be left out.
_hotline_options() {
    local line name value
    local pattern='^ {2,6}(-[[:alnum:]])?,? ?(--[[:alnum:]-]+)?(\[=[A-Z]+\]| [A-Z][A-Z=,]*( |$))?'
    while IFS= read -r line; do
        [[ $line =~ $pattern ]] || continue
        value=${BASH_REMATCH[3]// /}
        for name in "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"; do
            [[ -z $name ]] || echo "$name $value"
        done
    done <<<"$help"
}

# An option's complaint about a value lists its choices. --help keeps the command from running.
_hotline_value() {
    local option=$1 placeholder=$2 probe complaint
    local choices='(takes|choose|is) ([a-z0-9-]+(, [a-z0-9-]+)* or [a-z0-9-]+)(, not|$)'
    case $option:$placeholder in
    -e:* | --event:*)
        _hotline_offer "$("$program" events 2>/dev/null | sed -n 's/^  \([^ ]*\).*/\1/p')" \
            "${cur%"${cur##*,}"}"
        ;;
    *:PID*) _pids ;;
    *:NAME) ;;
    --sysroot:*) _filedir ;;
    *:DIR) _filedir -d ;;
    *)
        [[ $option == --* ]] && probe="$option=?" || probe="$option?"
        complaint=$("$program" "$command" "$probe" --help 2>&1 >/dev/null | head -n 1)
        if [[ $complaint =~ $choices ]]; then
            complaint=${BASH_REMATCH[2]/ or / }
            _hotline_offer "${complaint//,/}"
        elif [[ -z $complaint ]]; then
            _filedir
        fi
        ;;
    esac
}

# Where the measured program's own command line starts, if that is not after the cursor.
_hotline_program_index() {
    local i word
    for ((i = 2; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == -- ]] && ((i < COMP_CWORD)); then
            echo $((i + 1))
            return
        elif [[ $word == [=:] ]]; then # readline splits words at these
            ((i++))
        elif [[ $word != -* ]]; then
            echo "$i"
            return
        elif [[ ${values[$word]-} == [A-Z]* && ${COMP_WORDS[i + 1]-} != = ]]; then
            ((i++))
        fi
    done
}

_hotline() {
    # shellcheck disable=SC2034 # bash-completion fills them all
    local cur prev words cword split
    _init_completion -s || return
    local program=${words[0]/#\~\//$HOME/} command=${words[1]-}
    if ((cword == 1)) || [[ $cword == 2 && $command == help ]]; then
        local commands
        commands=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z-]*\)  .*/\1/p')
        ((cword == 2)) || commands+=' help --help --version'
        _hotline_offer "$commands"
        return
    fi

    local help name value start
    local -A values
    help=$("$program" help "$command" 2>/dev/null) || return
    while read -r name value; do
        values[$name]=$value
    done < <(_hotline_options)
    [[ ${help%%$'\n'*} != *COMMAND* ]] || start=$(_hotline_program_index)

    if [[ -n ${start-} ]]; then
        _command_offset "$start"
    elif [[ -n $prev && ${values[$prev]-} == [A-Z]* ]] || [[ $split == true ]]; then
        _hotline_value "$prev" "${values[$prev]-}"
    elif [[ $cur == -* ]]; then
        _hotline_offer "${!values[*]}"
    else
        _filedir
    fi
}

complete -F _hotline hotline
