#compdef gpualert

local -a commands common request jobs
local program=$words[1]
commands=(
  'explain:say why a job failed, from any log or a job id'
  'sbatch:submit a batch job, and report on it'
  'run:run a command, and report on it'
  'list:list your jobs, their causes and what became of their mail'
  'show:print the report of a job'
  'diff:show what has changed since a job last worked'
  'logs:print or follow the logs of a job'
  'stacks:show where the ranks of a running job are'
  'watch:report on a job that was submitted without gpualert'
  'init:set up your address and your own mail account'
  'rules:list, check or test the diagnosis rules'
  'doctor:check the installation, and send a test mail'
  'flush:send what waits in the outbox'
  'stats:show failures and lost hours by cause and by node')
common=(
  '(- *)'{-h,--help}'[describe the command]'
  '--config[the settings of the site]:file:_files')
request=(
  '*--to[where to mail the report]:address:_email_addresses'
  '*--on[report only on these events]:events:_values -s , event fail success cancel step stall nan limit gpu all'
  '*--attach[also attach these files]:glob:_files')
local dry_run='--dry-run[print the report instead of sending it]'
local stall='--stall-after[alert after this long without output]:duration:'

if (( CURRENT == 2 )); then
  _describe command commands || compadd -- --help --version
  return
fi
shift words
(( CURRENT-- ))
if [[ $words[1] == (show|diff|logs|stacks) ]]; then
  jobs=(${(f)"$($program list 2>/dev/null | awk '$1 ~ /^[0-9a-z_+-]+$/ {print $1}')"})
elif [[ $words[1] == watch ]]; then
  jobs=(${(f)"$(squeue --me -h -o %A 2>/dev/null)"})
fi

case $words[1] in
  explain) _arguments $common '--json[print one JSON object]' \
    '--why[list the candidates, and why each won or lost]' \
    '--exit-code[how the job exited]:code:' '*:log:_files' ;;
  sbatch) _arguments $common $request $stall '*:script:_files' ;;
  run) _arguments -S $common $request $dry_run $stall '--name[what to call it]:name:' \
    '--timeout[end the command after this time]:duration:' '*:::command:_normal' ;;
  list) _arguments $common {-a,--all}'[every job]' '--failed[only those that failed]' \
    '--name[only with this in their name]:text:' '--since[only recent ones]:duration:' \
    '--json[print one JSON array]' ;;
  show) _arguments $common '(--html --csv)--json[as one JSON object]' \
    '(--json --csv)--html[as a web page]' '(--json --html)--csv[an array as a table]' ":job:($jobs)" ;;
  diff) _arguments $common '--json[as one JSON object]' "*:job:($jobs)" ;;
  logs) _arguments $common '--rank[only this rank]:rank:' '--task[only this Slurm task]:task:' \
    {-n,--tail}'[only the last lines]:lines:' {-f,--follow}'[keep printing]' \
    '--json[as one JSON array]' ":job:($jobs)" ;;
  stacks) _arguments $common '--json[as one JSON object]' '--wait[how long to wait for a node]:seconds:' \
    ":job:($jobs)" ;;
  watch) _arguments $common $request $dry_run '--detach[leave the waiting to a job]' ":job:($jobs)" ;;
  init) _arguments $common ;;
  rules) _arguments $common '--line[show which rule claims this line]:text:' \
    ':action:(list check test)' '*:rule file:_files' ;;
  doctor) _arguments $common '--send-test[also send a mail]' \
    '--job[follow a tiny failing job to its mail]' '--wait[for each stage]:duration:' \
    '*--to[where to send it]:address:_email_addresses' ;;
  flush) _arguments $common '--due[only what is due for another try]' ;;
  stats) _arguments $common '--since[how far to look back]:duration:' \
    '(--prometheus)--json[print one JSON object]' '(--json)--prometheus[print metrics]' \
    {-o,--output}'[replace this file]:file:_files' ;;
esac
