# Keeps a copy of the history in the cache, which a fork's pull request can read and cannot write.
# Anyone who can open a pull request can read it. It has the tests' names, and no failure text.
name: inquest snapshot

on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:

permissions: {}

env:
  INQUEST_PROJECT: shop

jobs:
  snapshot:
    runs-on: ubuntu-latest
    environment: inquest # it has the secret, and only the default branch may use it
    steps:
      - uses: OWNER/inquest/deploy/action@v1.0.0 # with no server set, it installs inquest

      - name: Copy the history, and the policy that the gate needs
        shell: bash
        env:
          INQUEST_SERVER: https://inquest.example
          INQUEST_TOKEN: ${{ secrets.INQUEST_READ_TOKEN }}
        run: |
          inquest export --for-gate --out history.csv
          inquest import history.csv --data .inquest
          inquest policy --format json | jq -r '"--default-branch=" + .default_branch, "--never-excuse=" + .never_excuse[]' > flags.txt
          # A test with an error that was ruled real, and is not yet mended, is not excused either.
          for test in $(inquest rulings --limit 1000 --format json | jq -r '[.items[] | select(.kind == "real") | .tests[]] | unique[]'); do
            inquest explain "$test" --format json | jq -r 'select(any(.rulings[]?; .kind == "real")) | "--never-excuse=" + .id' >> flags.txt
          done
          mapfile -t flags < flags.txt
          inquest policy --data .inquest --force "${flags[@]}"

      - uses: actions/cache/save@v5
        with:
          path: .inquest
          key: inquest-snapshot-${{ github.run_id }}-${{ github.run_attempt }}
          enableCrossOsArchive: true
