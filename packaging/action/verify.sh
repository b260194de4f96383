#!/usr/bin/env bash
# The main step of action.yml.
set -euo pipefail
# The runner reads the two streams in no fixed order, and the order of the lines below matters.
exec 2>&1

fail() {
  echo "::error title=Loki::$1"
  printf '# Loki could not verify this change\n\n%s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  exit 3
}

[ "$GITHUB_EVENT_NAME" != pull_request_target ] ||
  fail "Verifying runs the pull request's code, and pull_request_target would give that code your secrets. Use pull_request."
[[ $INPUT_ALLOW_GAPS =~ ^(true|false)$ ]] || fail 'The input allow-gaps must be true or false.'
[ -n "$INPUT_BASE${GITHUB_BASE_REF:-}" ] || fail 'This event is no pull request. Set the input base.'
git rev-parse --git-dir >/dev/null || fail 'There is no checkout. Run actions/checkout first.'

# Not the event's base commit: the merge that was checked out may be built on a later one.
base=${INPUT_BASE:-origin/$GITHUB_BASE_REF}
files=$(mktemp -d "$RUNNER_TEMP/loki.XXXXXX")
flags=(--base "$base" --sarif "$files/loki.sarif" --action-files "$files")
while read -r pattern; do
  [ -z "$pattern" ] || flags+=(--expect-change "$pattern")
done <<<"$INPUT_EXPECT_CHANGE"

has_base() { git rev-parse --quiet --verify --end-of-options "$base^{commit}" >/dev/null; }

fetch_history() {
  local fetch=(git fetch --quiet --no-tags --no-recurse-submodules)
  local branches='+refs/heads/*:refs/remotes/origin/*'
  [ -n "$INPUT_BASE" ] || branches="+refs/heads/$GITHUB_BASE_REF:refs/remotes/$base"
  if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    "${fetch[@]}" --unshallow origin "$branches" "$(git rev-parse HEAD)"
  elif ! has_base; then
    "${fetch[@]}" origin "$branches"
  fi
}

# Until this token comes again, the runner obeys no command in what the project's tests print.
token=$(node -p 'require("node:crypto").randomUUID()')
echo "::stop-commands::$token"
code=0
if GIT_TERMINAL_PROMPT=0 fetch_history; then
  node "$GITHUB_ACTION_PATH/dist/loki.js" verify "${flags[@]}" || code=$?
else
  code=unfetched
fi
printf '\n::%s::\n' "$token"

[ "$code" != unfetched ] || fail 'The history could not be fetched. Give actions/checkout fetch-depth: 0.'
[ -f "$files/outputs" ] || fail "There is no verdict (exit $code). The step's log has the cause and the remedy."
cat "$files/annotations"
cat "$files/summary" >>"$GITHUB_STEP_SUMMARY"
{ cat "$files/outputs" && echo "sarif=$files/loki.sarif"; } >>"$GITHUB_OUTPUT"
[ "$code" = 1 ] && [ "$INPUT_ALLOW_GAPS" = true ] || exit "$code"
