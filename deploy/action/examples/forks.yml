# Sends the reports of a fork's pull request to the server, once tests.yml has ended.
#
# This has a secret, and the fork wrote the artifact. So nothing is checked out or run, the
# artifact is read only as reports, and all that is said of them comes from GitHub or from here.
name: inquest forks

on:
  workflow_run:
    workflows: [tests]
    types: [completed]

permissions: {actions: read, pull-requests: read}

env:
  INQUEST_SERVER: https://inquest.example
  INQUEST_PROJECT: shop

jobs:
  send:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.head_repository.id != github.event.repository.id
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest] # as in tests.yml
    runs-on: ubuntu-latest
    environment: inquest # it has the secret, and only the default branch may use it
    steps:
      - uses: OWNER/inquest/deploy/action@v1.0.0 # it installs inquest-ci

      # Unlike a name, a pattern may match nothing, as when only another cell was run again.
      - uses: actions/download-artifact@v8
        with:
          pattern: reports-${{ matrix.os }}-${{ github.event.workflow_run.run_attempt }}
          path: ${{ runner.temp }}/reports
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - name: Upload and gate, as the pull request
        shell: bash
        working-directory: ${{ runner.temp }} # where no earlier job's checkout can lend its commit
        env:
          INQUEST_TOKEN: ${{ secrets.INQUEST_UPLOAD_TOKEN }}
          GH_TOKEN: ${{ github.token }}
          JOB: test # its id in tests.yml
          CELL: ${{ matrix.os }}
        run: |
          [ -d "$RUNNER_TEMP/reports" ] || { echo "This cell left no reports."; exit 0; }
          find "$RUNNER_TEMP/reports" -type l -delete
          run() { jq -er ".workflow_run.$1" "$GITHUB_EVENT_PATH"; }
          commit=$(run head_sha)
          branch=$(run head_repository.owner.login):$(run head_branch)

          # The event does not name a fork's pull request.
          pull=$(curl --fail --silent --show-error --retry 3 --get --header "Authorization: Bearer $GH_TOKEN" \
            --data-urlencode "head=$branch" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/pulls" |
            jq --arg commit "$commit" 'map(select(.head.sha == $commit)) | select(length == 1)[0]')
          [ -n "$pull" ] || { echo "No one open pull request is at this commit."; exit 0; }

          # What was tested is a merge, which the event does not name. Given as the commit, a head
          # that fails on one base and passes on another would look like a flake.
          # A gate that blocks exits 1, which is the pull request's news and not this job's.
          inquest-ci gate "$RUNNER_TEMP/reports" --job="$JOB" --env="$CELL" \
            --run="$(run id)" --attempt="$(run run_attempt)" --started-at="$(run created_at)" \
            --branch="$branch" --head-commit="$commit" \
            --pull-request="$(jq .number <<< "$pull")" --target-branch="$(jq -r .base.ref <<< "$pull")" || [ $? = 1 ]
