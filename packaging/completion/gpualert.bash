# shellcheck shell=bash
# Completion of the gpualert command for bash.

_gpualert_options() {
    case $1 in
        explain) echo --json --why --exit-code ;;
        sbatch) echo --to --on --attach --stall-after ;;
        run) echo --to --on --attach --stall-after --dry-run --timeout --name ;;
        list) echo --all --failed --name --since --json ;;
        show) echo --json --html --csv ;;
        diff) echo --json ;;
        logs) echo --rank --task --tail --follow --json ;;
        stacks) echo --json --wait ;;
        watch) echo --to --on --attach --dry-run --detach ;;
        rules) echo --line ;;
        doctor) echo --send-test --job --wait --to ;;
        flush) echo --due ;;
        stats) echo --since --json --prometheus --output ;;
    esac
}

_gpualert_jobs() { "${COMP_WORDS[0]}" list 2>/dev/null | awk '$1 ~ /^[0-9a-z_+-]+$/ {print $1}'; }

# Where it offers no words, bash completes file names.
_gpualert() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words='' i
    local command=${COMP_WORDS[1]}
    COMPREPLY=()
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if [[ $command == run && $previous == -- ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$word")
        fi
        return 0
    done
    case $COMP_CWORD,$command,$previous,$word in
        1,*) words='explain sbatch run list show diff logs stacks watch init rules doctor flush stats --help --version' ;;
        *,--on,*) words='fail success cancel step stall nan limit gpu all' ;;
        *,--config,* | *,--rank,* | *,--to,* | *,--attach,*) ;;
        *,*,*,-*) words="$(_gpualert_options "$command") --config --help" ;;
        2,rules,*) words='list check test' ;;
        *,show,* | *,diff,* | *,logs,* | *,stacks,*) words=$(_gpualert_jobs) ;;
        *,watch,*) words=$(squeue --me -h -o %A 2>/dev/null) ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _gpualert gpualert
