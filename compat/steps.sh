# What the scripts here share: a temporary folder, $work, and a way to report each step.

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

# Runs a command, and shows its output only when it fails.
step() {
  local title="$1" log
  shift
  log="$(mktemp "$work/log.XXXXXX")"
  if "$@" < /dev/null > "$log" 2>&1; then
    echo "ok      $title"
  else
    tail -n 60 "$log"
    echo "FAILED  $title"
    return 1
  fi
}
