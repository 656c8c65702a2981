# Tests behind the gate, with a server and no secret. For pull requests from forks, add
# snapshot.yml and forks.yml; without any, leave out the steps that ask for FORK.
name: tests

on:
  push:
    branches: [main, "release/**"] # every branch that pull requests are merged into
  pull_request:
  merge_group:

permissions: {contents: read, id-token: write}

# A fork's runs take turns, since each starts from the last one's folder. No other run waits.
concurrency:
  group: inquest-${{ github.event.pull_request.head.repo.fork && github.ref || github.run_id }}
  queue: max

env:
  INQUEST_SERVER: https://inquest.example
  INQUEST_PROJECT: shop
  FORK: ${{ github.event_name == 'pull_request' && github.event.pull_request.head.repo.id != github.event.repository.id }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false, fetch-depth: 2}
      - run: pipx install pytest

      # The folder of this pull request's last run, or else the snapshot.
      - id: history
        if: env.FORK == 'true'
        uses: actions/cache/restore@v5
        with:
          path: .inquest
          key: inquest-fork/${{ matrix.os }}/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: |
            inquest-fork/${{ matrix.os }}/
            inquest-snapshot-
          enableCrossOsArchive: true

      - uses: OWNER/inquest/deploy/action@v1.0.0
        with:
          reports: junit.xml
          command: pytest --junitxml=junit.xml
          env: ${{ matrix.os }}
          flags: --rerun auto

      # Only this pull request can read it. It is how its failures in a row are counted.
      - if: env.FORK == 'true' && !cancelled()
        uses: actions/cache/save@v5
        with:
          path: .inquest
          key: ${{ steps.history.outputs.cache-primary-key }}
          enableCrossOsArchive: true

      - if: env.FORK == 'true' && !cancelled()
        uses: actions/upload-artifact@v7
        with:
          name: reports-${{ matrix.os }}-${{ github.run_attempt }}
          path: junit.xml
