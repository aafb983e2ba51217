# Lets a script run steps side by side. Each step's output is printed in one piece when the script
# ends, with the failed steps last.

logs=$(mktemp -d)
shopt -s nullglob
# Each background job gets a process group, so that an interruption can end all of it.
set -m
trap report EXIT

# Usage: step NAME COMMAND... A failure is recorded, and the next step still runs.
step() {
  local name=$1 start=$SECONDS result=passed
  shift
  "$@" </dev/null >"$logs/$name.unfinished" 2>&1 || result=failed
  mv "$logs/$name.unfinished" "$logs/$name.$result"
  echo "$name $result after $((SECONDS - start)) s"
}

# Ends the script unless every step so far has passed.
wait_for_steps() {
  wait
  local others=("$logs"/*.{unfinished,failed})
  ((${#others[@]} == 0)) || exit 1
}

report() {
  local job log name summary=
  for job in $(jobs -pr); do kill -- "-$job" || true; done
  for log in "$logs"/*.{passed,unfinished,failed}; do
    name=${log##*/}
    printf '\n== %s\n' "${name/./ }"
    cat "$log"
    [[ $log == *.passed ]] || summary+=" ${name%.*}"
  done
  rm -r "$logs"
  printf '\n%s\n' "${summary:+FAILED:}${summary:-Every step passed in $SECONDS s.}"
}
