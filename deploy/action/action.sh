#!/usr/bin/env bash
# Installs Inquest and runs its gate. No input is evaluated, or printed, where the runner
# could take it for a command. It keeps to bash 3.2, which macOS has.
set -eo pipefail

fail() {
  echo "::error title=Inquest::$1" >&2
  exit 2
}

# Sets program: the small one if there is a server to ask, and else the one with a database.
choose_program() {
  if [[ $INQUEST_SERVER && $GITHUB_EVENT_NAME == pull_request && -z $INQUEST_TOKEN$ACTIONS_ID_TOKEN_REQUEST_URL ]]; then
    echo "This pull request has no credential, as is so from a fork. The gate uses the data folder, and sends nothing."
    unset INQUEST_SERVER
  fi
  if [[ $INQUEST_SERVER ]]; then program=inquest-ci; else program=inquest; fi
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Writes the program from the action's own release to $1, or returns 1 if there is none.
download() {
  local platform asset release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) platform=linux-amd64 ;;
    Linux-ARM64) platform=linux-arm64 ;;
    macOS-X64) platform=darwin-amd64 ;;
    macOS-ARM64) platform=darwin-arm64 ;;
    Windows-X64) platform=windows-amd64.exe ;;
    *) return 1 ;;
  esac
  asset=$program-$platform
  [[ $ACTION_REF == v[0-9]* ]] || return 1
  for file in SHA256SUMS "$asset"; do
    curl --fail --silent --show-error --location --retry 3 --max-time 600 --output "$scratch/$file" "$release/$file" || return 1
  done
  grep -qFx "$(sha256 <"$scratch/$asset")  $asset" "$scratch/SHA256SUMS" ||
    fail "The download does not match the release's SHA256SUMS, so it was not run: run the job again."
  chmod +x "$scratch/$asset" && mv "$scratch/$asset" "$1"
}

# Takes the server's own inquest-ci, which is never newer than it, or returns 1 if it offers none.
from_server() {
  [[ $program == inquest-ci ]] &&
    curl --fail --silent --max-time 60 --output "$scratch/install.sh" "${INQUEST_SERVER%/}/v1/clients/install.sh" &&
    sh "$scratch/install.sh" "$scratch/bin"
}

# Builds the program from the action's own source, whatever the job has told Go about its own.
build() {
  command -v go >/dev/null || fail "There is no release to download, and no Go to build one: use the action at a release's tag, or set up Go first."
  echo "There is no release to download, so building $program."
  env -u GOOS -u GOARCH -u GOFLAGS CGO_ENABLED=0 GOWORK=off GOTOOLCHAIN=auto \
    go build -C "$GITHUB_ACTION_PATH/../.." -buildvcs=false -trimpath -ldflags=-s -o "$1" "./cmd/$program"
}

install_program() {
  if command -v "$program" >/dev/null; then return; fi
  local path=$scratch/bin/$program
  [[ $RUNNER_OS != Windows ]] || path+=.exe
  mkdir "$scratch/bin"
  from_server || download "$path" || build "$path"
  echo "$scratch/bin" >>"$GITHUB_PATH"
  program=$path
}

# Adds to args the words of the input named $1, whose text is $2. xargs reads quotes, and expands nothing.
add_words() {
  [[ $2 == *[![:space:]]* ]] || return 0
  xargs printf '%s\0' <<<"$2" >"$scratch/words" 2>/dev/null || fail "The input $1 has a quote that is not closed."
  while IFS= read -r -d '' word; do
    case $word in
      '&&' | '||' | '|' | ';' | '>' | '>>' | '<' | '2>&1') fail "No shell runs the input $1: give the test command alone, and the rest a step of its own." ;;
    esac
    args+=("$word")
  done <"$scratch/words"
}

read_inputs() {
  args=()
  while read -r path; do
    case $path in
      '') ;;
      -?*) args+=("./$path") ;; # not a flag
      *) args+=("$path") ;;
    esac
  done <<<"$INPUT_REPORTS"
  [[ -z $INPUT_ENV ]] || args+=("--env=$INPUT_ENV")
  add_words flags "$INPUT_FLAGS"
  if [[ $INPUT_COMMAND ]]; then
    [[ $INPUT_COMMAND != *$'\n'*[![:space:]]* ]] || fail "The input command has several lines: give the test command alone, on one."
    args+=(--)
    add_words command "$INPUT_COMMAND"
  fi
}

scratch=$(mktemp -d "$RUNNER_TEMP/inquest.XXXXXX")
read_inputs
unset "${!INPUT_@}" # the tests may be of an action, and take them for its own
choose_program
install_program
[[ ${#args[@]} -eq 0 ]] || exec "$program" gate "${args[@]}"
