# `terminate_at FILE COMMAND...` sends the command SIGTERM once FILE has something in it, and gives its status.
terminate_at() {
  local file=$1; shift
  mkdir -p tmp
  TMPDIR=$PWD/tmp "$@" & local command=$!
  for _ in $(seq 600); do [ -s "$file" ] && break; sleep 0.1; done
  kill -TERM $command; wait $command
}

# Succeeds if no temporary file is left, and the process whose id is in the file `pid` has ended.
nothing_remains() {
  for _ in $(seq 50); do
    case $(ps -o stat= -p "$(cat pid)") in '' | Z*) [ -z "$(ls tmp)" ]; return ;; esac
    sleep 0.1
  done
  kill "$(cat pid)"; return 1
}
