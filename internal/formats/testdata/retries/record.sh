#!/usr/bin/env bash
# Records the reports beside this script from the real runners. It needs Jest 29.7 on the PATH.
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/go" "$here/jest" "$work"

cd "$work/go" || exit
ATTEMPTS=$work go run gotest.tools/gotestsum@v1.13.0 --rerun-fails=2 --packages=./... --junitfile "$work/gotestsum.xml" --jsonfile "$work/gotestsum.jsonl"
cd "$work/jest" || exit
jest --runInBand --noStackTrace --json --outputFile "$work/jest.json"

# Nothing of this machine is kept.
for report in gotestsum.xml gotestsum.jsonl jest.json; do
  sed -E -e "s|$work|/ci|g" -e 's|(\.\./\|/)[^ ("]*/node_modules/|node_modules/|g' "$work/$report" > "$here/$report"
done
