#!/usr/bin/env bash
# Lints the example workflow with the actionlint at the absolute path $1. actionlint reads an action's inputs
# only when the action is in the workflow's own repository, so this puts the two in one.
set -euo pipefail
actionlint=$1
root=$(cd "$(dirname "$0")/.." && pwd)
repo=$(mktemp -d)
trap 'rm -rf "$repo"' EXIT
cd "$repo"
mkdir -p .git .github/workflows assay
cp "$root/action.yml" assay

lint() {
  sed -e 's|uses: YOUR-ORG/assay@.*|uses: ./assay|' -e "$1" "$root/examples/ci/github.yml" >.github/workflows/assay.yml
  "$actionlint" -no-color
}

lint ''
if [[ $(lint 's/ baseline:/ base-line:/' || true) != *'input "base-line" is not defined'* ]]; then
  echo "actionlint let a misspelt input through, so it is not reading action.yml" >&2
  exit 1
fi
