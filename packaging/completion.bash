# shellcheck shell=bash
# Bash completion for mmopt, mmopt-mpi and mmopt-report. It reads their help, so it never lags.

_mmopt() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local command=("${COMP_WORDS[0]}") suffix=h5 words=''
    if [[ ${command[0]} == *mmopt ]] && ((COMP_CWORD > 1)); then
        command+=("${COMP_WORDS[1]}")
    fi
    case ${command[-1]} in
    *mmopt-mpi | init | check | eval) suffix=toml ;;
    esac

    if [[ $word == -* ]]; then
        words="--help $("${command[@]}" --help 2>/dev/null | grep -E '^  -' |
            grep -oE -- '--[a-z][a-z-]*')"
    elif [[ ${command[-1]} == *mmopt ]]; then
        words=$("${command[0]}" --help 2>/dev/null | sed -n 's/^  \([a-z]*\) .*/\1/p')
    fi

    COMPREPLY=()
    if [[ -n $words ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    elif [[ $before != -* ]]; then
        mapfile -t COMPREPLY < <(compgen -f -X "!*.$suffix" -- "$word"; compgen -d -- "$word")
    fi
}

complete -o default -o filenames -F _mmopt mmopt mmopt-mpi mmopt-report
