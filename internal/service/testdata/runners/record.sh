#!/usr/bin/env bash
# Records the reports in this folder by running each <runner>/project with the real runner.
#
#   record.sh [runner...]
#
# The variable SHOP tells a project what goes wrong:
#   pass            nothing
#   flake           the flaky test's usual error: flake-1 to flake-3, excused-again, and
#                   excused-moved, which has comment lines added at the top of each source file
#   anything else   a real break, recorded as blocked-<SHOP>
#
# Tools are installed under ${RUNNERS_TOOLS:-/tmp/rr}. That needs python3, micromamba, go, mvn, cargo
# and a C compiler, and Debian 12's chromium, ruby-rspec and ruby-rspec-junit-formatter.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
tools=${RUNNERS_TOOLS:-/tmp/rr}
mkdir -p "$tools"
tools=$(cd "$tools" && pwd -P)
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
work=$scratch/shop
out=$scratch/out
export CI=true NO_COLOR=1 TZ=UTC LC_ALL=C.UTF-8
ulimit -c 0

die() {
  echo "record.sh: $*" >&2
  exit 1
}

# from_conda NAME VERSION
from_conda() {
  local prefix=$tools/$1-$2
  [ -d "$prefix/bin" ] || micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$1=$2"
  PATH=$prefix/bin:$PATH
}

# from_npm RUNNER PACKAGE@VERSION...
from_npm() {
  local prefix=$tools/$1
  shift
  from_conda nodejs 24.16.0
  if [ "$(cat "$prefix/installed" 2>/dev/null)" != "$*" ]; then
    npm install --silent --no-audit --no-fund --prefix "$prefix" "$@"
    echo "$*" >"$prefix/installed"
  fi
  PATH=$prefix/node_modules/.bin:$PATH
}

# A runner has two functions. setup_<runner> installs it and lists its breaks.
# run_<runner> runs in a copy of the project and leaves $out/report.xml, $out/report.json or both.

setup_pytest() {
  [ -d "$tools/pytest" ] || python3 -m venv "$tools/pytest"
  "$tools/pytest/bin/pip" install -q --disable-pip-version-check pytest==9.2.0
  breaks=(cause other-function subtest teardown collection interrupted)
}
run_pytest() {
  "$tools/pytest/bin/pytest" --junitxml="$out/report.xml"
}

setup_vitest() {
  from_npm vitest vitest@5.1.2 vite@8.4.6
  breaks=(diff wider-diff soft after-each after-all unhandled load crashed-fork)
  # The JSON reporter writes no diffs, errors of a describe's afterAll, or unhandled errors.
  traceless=(blocked-{diff,wider-diff,after-all,unhandled}.json)
}
run_vitest() {
  vitest run --reporter=junit --reporter=json \
    --outputFile.junit="$out/report.xml" --outputFile.json="$out/report.json"
}

setup_playwright() {
  from_npm playwright @playwright/test@1.66.1
  breaks=(call-log other-overlay soft after-each serial-skipped global-teardown)
  # The JUnit reporter leaves out errors outside tests.
  traceless=(blocked-global-teardown.xml)
}
run_playwright() {
  PLAYWRIGHT_JUNIT_OUTPUT_FILE=$out/report.xml PLAYWRIGHT_JSON_OUTPUT_FILE=$out/report.json playwright test
}

setup_go() {
  [[ $(go env GOVERSION) == go1.26.* ]] || die "needs Go 1.26"
  breaks=(cause other-assertion earlier-error subtest cleanup panic exit test-main init-panic)
}
run_go() {
  GOWORK=off go test -json -count=1 ./... >"$out/report.json"
}

setup_mocha() {
  # The reporter does not start under Mocha 12.
  from_npm mocha mocha@11.8.0 mocha-junit-reporter@2.2.1
  breaks=(other-function other-assertion after-each before-all uncaught)
}
run_mocha() {
  mocha --reporter mocha-junit-reporter --reporter-option mochaFile="$out/report.xml"
}

setup_surefire() {
  # The versions are in pom.xml.
  breaks=(root-cause other-function assert-all after-each after-all)
}
run_surefire() {
  local status=0
  mvn -B -q -Dmaven.repo.local="$tools/maven" test || status=$?
  cp target/surefire-reports/TEST-*.xml "$out/report.xml"
  return $status
}

setup_rspec() {
  ruby -e 'gem "rspec-core", "3.12.0"; gem "rspec_junit_formatter", "0.4.1"' ||
    die "needs Debian 12's ruby-rspec and ruby-rspec-junit-formatter"
  breaks=(diff wider-diff aggregate after-hook)
}
run_rspec() {
  rspec --format RspecJunitFormatter --out "$out/report.xml"
}

setup_nextest() {
  from_conda cargo-nextest 0.9.132
  breaks=(cause other-function other-assertion second-panic abort hang)
}
run_nextest() {
  local status=0
  RUST_BACKTRACE=0 cargo nextest run --offline --profile ci || status=$?
  cp target/nextest/ci/junit.xml "$out/report.xml"
  return $status
}

setup_bun() {
  from_conda bun 1.3.11
  # The report holds no text of any error, so few breaks show.
  breaks=(thrown timeout after-all)
}
run_bun() {
  bun test --reporter=junit --reporter-outfile="$out/report.xml"
}

setup_jest() {
  from_npm jest jest@30.5.2 jest-junit@17.0.0
  breaks=(diff wider-diff thrown timeout after-each after-all)
}
run_jest() {
  JEST_JUNIT_OUTPUT_FILE=$out/report.xml NODE_OPTIONS=--experimental-vm-modules \
    jest --runInBand --reporters=default --reporters=jest-junit
}

setup_ctest() {
  from_conda cmake 4.4.4
  breaks=(other-value other-assertion second-assertion segfault timeout not-run)
}
run_ctest() {
  cmake -B build && cmake --build build && ctest --test-dir build --output-junit "$out/report.xml"
}

# Moves every line of the sources down, by a different amount in tests and in the product.
move_lines() {
  local file mark lines
  while IFS= read -r file; do
    case $file in
    *.py | *.rb) mark='#' ;;
    *.js | *.go | *.java | *.rs | *.c) mark='//' ;;
    *) continue ;;
    esac
    case $file in
    *[tT]est* | *spec*) lines=7 ;;
    *) lines=12 ;;
    esac
    { seq -f "$mark Note %g." "$lines" && echo && cat "$file"; } >"$scratch/moved"
    cat "$scratch/moved" >"$file"
  done < <(find . -type f)
}

# Replaces this machine's paths and name, and drops Surefire's list of system properties.
scrub() {
  WORK=$work OUT=$out TOOLS=$tools HOST=$(hostname) PYTHON=$(python3 -c 'import sys; print(sys.base_prefix)') \
    perl -0777 -pe '
      s{\Q$ENV{WORK}\E}{/ci/shop}g;
      s{\Q$ENV{OUT}\E}{/ci/reports}g;
      s{(?:\.\./)+(?:[\w.-]+/)*?[\w.-]+/node_modules/}{node_modules/}g;
      s{\Q$ENV{TOOLS}\E/[\w.-]+/node_modules}{/ci/shop/node_modules}g;
      s{(?:\.\./)+(?:[\w.-]+/)*?pytest/lib/}{.venv/lib/}g;
      s{\Q$ENV{TOOLS}\E/pytest}{/ci/shop/.venv}g;
      s{\Q$ENV{TOOLS}\E}{/opt/tools}g;
      s{\Q$ENV{PYTHON}\E/lib/python}{/usr/local/lib/python}g;
      s{\Q$ENV{HOME}\E/}{/home/ci/}g;
      s{/pytest-of-[^/]+/}{/pytest-of-ci/}g;
      s{hostname="\Q$ENV{HOST}\E"}{hostname="ci"}g;
      s{ *<properties>.*?</properties>\n}{}s if /surefire-test-report/;
    ' "$1"
}

# record RUNNER NAME SHOP
record() {
  local runner=$1 name=$2 status=0
  rm -rf "$work" "$out"
  mkdir "$out"
  cp -R "$here/$runner/project" "$work"
  (
    cd "$work"
    [ "$name" != excused-moved ] || move_lines
    [ ! -d "$tools/$runner/node_modules" ] || ln -s "$tools/$runner/node_modules" node_modules
    SHOP=$3 "run_$runner"
  ) >"$scratch/log" 2>&1 || status=$?
  if [ ! -s "$out/report.xml" ] && [ ! -s "$out/report.json" ]; then
    cat "$scratch/log" >&2
    die "$runner/$name: no report (exit status $status)"
  fi
  if [[ ($name == pass && $status != 0) || ($name != pass && $status == 0) ]]; then
    cat "$scratch/log" >&2
    die "$runner/$name: unexpected exit status $status"
  fi
  local json=$here/$runner
  if [ -s "$out/report.xml" ]; then
    json=$json-json
    keep "$out/report.xml" "$here/$runner/$name.xml"
  fi
  [ ! -s "$out/report.json" ] || keep "$out/report.json" "$json/$name.json"
  echo "$runner/$name: exit status $status"
}

# keep REPORT FILE, unless the runner's setup lists FILE as holding no trace of its break.
keep() {
  [[ " ${traceless[*]} " != *" ${2##*/} "* ]] || return 0
  mkdir -p "${2%/*}"
  scrub "$1" >"$2"
}

[ $# -gt 0 ] || set -- pytest vitest playwright go mocha surefire rspec nextest bun jest ctest
for runner; do
  [ -d "$here/$runner/project" ] || die "no such runner: $runner"
  breaks=()
  traceless=()
  "setup_$runner"
  rm -f "$here/$runner"{,-json}/*.{xml,json}
  record "$runner" pass pass
  for name in flake-1 flake-2 flake-3 excused-again excused-moved; do
    # Bun gives its failures no text, so history never excuses one.
    [[ $runner == bun && $name == excused-* ]] || record "$runner" "$name" flake
  done
  for name in "${breaks[@]}"; do
    record "$runner" "blocked-$name" "$name"
  done
done
