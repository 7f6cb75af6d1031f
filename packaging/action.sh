#!/usr/bin/env bash
# The steps of action.yml. It keeps to bash 3.2, which macOS runners have.
set -euo pipefail

assay=$RUNNER_TEMP/assay-action/assay

build() {
  # The job's own Go settings are about the job's own code.
  GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-buildvcs=false GOOS='' GOARCH='' CGO_ENABLED=0 \
    go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$assay" ./cmd/assay
  echo "assay=$assay" >>"$GITHUB_OUTPUT"
}

refuse() {
  echo "::error title=assay::$1"
  echo exit-code=2 >>"$GITHUB_OUTPUT"
  exit 2
}

as_root() { if command -v sudo >/dev/null; then sudo -n "$@"; else "$@"; fi; }

bubblewrap_works() { bwrap --unshare-all --ro-bind / / --proc /proc true 2>/dev/null; }

provide_bubblewrap() {
  bubblewrap_works && return
  # A self-hosted runner outlives the job, so its packages and policy are left to its owner.
  [[ ${RUNNER_ENVIRONMENT:-} == github-hosted ]] || return 1
  as_root apt-get update -qq && as_root apt-get install -y -qq bubblewrap || return 1
  bubblewrap_works && return
  # Ubuntu 24.04 gives a usable user namespace only to programs whose AppArmor profile asks for one.
  as_root apparmor_parser --replace <<'PROFILE' && bubblewrap_works
abi <abi/4.0>,
profile assay-bwrap /usr/bin/bwrap flags=(unconfined) {
  userns,
}
PROFILE
}

# Each of these adds to args. --flag=value keeps a value that starts with a dash from being a flag.
value() { [[ -z $2 ]] || args+=("--$1=$2"); }

list() {
  local item items
  IFS=$', \t\r\n' read -r -d '' -a items <<<"$2" || true
  for item in ${items[@]+"${items[@]}"}; do value "$1" "$item"; done
}

switch() {
  case $2 in
  true | True | TRUE) args+=("--$1") ;;
  false | False | FALSE | '') ;;
  *) refuse "the input $1 must be true or false" ;;
  esac
}

gate() {
  local out=${INPUT_OUT:-assay-out} args=(run) code=0 token
  [[ $out != *[$'\r\n']* ]] || refuse "the input out must be one line"
  value target "$INPUT_TARGET"
  list suite "$INPUT_SUITES"
  list check "$INPUT_CHECKS"
  value scenarios "$INPUT_SCENARIOS"
  value policy "$INPUT_POLICY"
  value baseline "$INPUT_BASELINE"
  value edition "$INPUT_EDITION"
  value shard "$INPUT_SHARD"
  switch strict "$INPUT_STRICT"
  switch quick "$INPUT_QUICK"
  value sandbox "$INPUT_SANDBOX"
  value seed "$INPUT_SEED"
  value time-scale "$INPUT_TIME_SCALE"

  if [[ -n $INPUT_MERGE ]]; then
    ((${#args[@]} == 1)) || refuse "only the input out goes with merge; give the others to the shards"
    args=(merge "--out=$out" -- "$INPUT_MERGE"/*/)
    [[ -d ${args[3]} ]] || refuse "the folder of the input merge holds no shards; see the logs of their jobs"
  else
    # GitHub does not enforce a required input, and with no target assay would judge its own reference.
    [[ -n $INPUT_TARGET ]] || refuse "the input target is empty; name a target file or a preset"
    args+=("--out=$out")
    if [[ $RUNNER_OS == Linux && ${INPUT_SANDBOX:-bwrap} == bwrap ]] && ! provide_bubblewrap; then
      echo "::warning title=assay::bubblewrap does not work on this runner; see docs/ci.md"
    fi
  fi

  # assay leaves the folder alone when it refuses its input, and an earlier result must not be shown as this one's.
  rm -f -- "$out/summary.md" 2>/dev/null || true
  # The log quotes the target, whose text must not be obeyed as a workflow command.
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$token"
  "$assay" "${args[@]}" 2>&1 || code=$?
  echo "::$token::"

  echo "exit-code=$code" >>"$GITHUB_OUTPUT"
  if [[ -f $out/summary.md ]]; then
    echo "report=$out/report.json" >>"$GITHUB_OUTPUT"
    echo "sarif=$out/report.sarif" >>"$GITHUB_OUTPUT"
    # GitHub drops a summary of more than 1 MiB.
    head -c 1000000 <"$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
  else
    echo "assay ended with exit code $code and no report; see the log." >>"$GITHUB_STEP_SUMMARY"
  fi
  exit "$code"
}

case ${1:-} in
build | gate) "$1" ;;
*) echo "usage: action.sh build|gate" >&2 && exit 2 ;;
esac
