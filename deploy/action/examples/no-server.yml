# The gate with no server: each matrix cell keeps its data folder in the cache.
name: tests

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions: {contents: read}

# Of two runs that start from one cache, only the later's results would be kept. So they
# take turns, and with this queue none is cancelled by a later one.
concurrency:
  group: inquest-${{ github.ref }}
  queue: max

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

      # GitHub looks among the pull request's own caches first, and then among its target's.
      - id: history
        uses: actions/cache/restore@v5
        with:
          path: .inquest
          key: inquest/${{ matrix.os }}/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: inquest/${{ matrix.os }}/

      - uses: OWNER/inquest/deploy/action@v1.0.0
        with:
          reports: junit.xml
          command: pytest --junitxml=junit.xml
          env: ${{ matrix.os }}
          flags: --rerun auto

      # After a failure too, since it learns from those. A pull request saves a cache that only
      # it can read, so that its failures in a row are counted.
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: .inquest
          key: ${{ steps.history.outputs.cache-primary-key }}
