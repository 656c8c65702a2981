#!/usr/bin/env bash
# Writes 1.0.db.gz: a database in which release 1.0 has stored a history of each runner's
# flake, of tests whose names are now read differently, and of secrets that it did not mask. The reports in bazel are
# written by hand, in the form that Bazel generates for a target that writes none.
#
# usage: record.sh INQUEST-1.0
set -euo pipefail
inquest=$(realpath "$1")
cd "$(dirname "$0")"
data=$(mktemp -d)
trap 'rm -rf "$data"' EXIT

ingest() { # project run report
  "$inquest" ingest "$3" --data "$data" --project "$1" --run "old-$2" --commit "old-$2" --branch main --started-at "2026-02-$((10 + $2))T00:00:00Z" >/dev/null
}

for dir in ../runners/*/ bazel/; do
  for run in {1..10}; do
    stem=pass
    ((run % 3)) || stem=flake-$((run / 3))
    ingest "$(basename "$dir")" "$run" "$dir$stem".*
  done
done

for run in {1..10}; do
  failure=
  ((run % 3)) || failure='<failure message="busy"/>'
  cat >"$data/names.xml" <<XML
<testsuite name="all">
<testcase classname="test_cart" name="test_syncs@db">$failure</testcase>
<testcase classname="shop\\cart.spec.js" name="pays">$failure</testcase>
<testcase classname="Chrome_Headless_12$((run / 6))_0_0_0_(Linux_x86_64).Cart" name="Cart ships"/>
<testcase classname="Cart" name="test_0001_anonymous"/><testcase classname="Cart" name="test_0002_anonymous"/>
</testsuite>
XML
  ingest names "$run" "$data/names.xml"
done
"$inquest" policy --data "$data" --project names --never-excuse 'shop\cart.spec.js::pays' --reason 'money moves here' >/dev/null
"$inquest" quarantine add 'Chrome_Headless_120_0_0_0_(Linux_x86_64).Cart::Cart ships' --data "$data" --project names --reason 'the depot is closed' --expires 14d >/dev/null

for run in {1..10}; do
  failure=
  ((run % 3)) || failure='<failure message="refused: DB_PASSWORD_PROD=Leak3d9Text">docker login -u ci -p Leak3d9Text</failure>'
  cat >"$data/secrets.xml" <<XML
<testsuite name="all">
<testcase classname="db" name="opens[pg://app:Leak3d9One@db]">$failure</testcase>
<testcase classname="db" name="opens[pg://app:Leak3d9Two@db]">$failure</testcase>
</testsuite>
XML
  ingest secrets "$run" "$data/secrets.xml"
done
"$inquest" policy --data "$data" --project secrets --never-excuse 'db::opens[pg://app:Leak3d9Two@db]' >/dev/null
"$inquest" gate --data "$data" --project secrets --run old-9 >/dev/null || true
"$inquest" investigate old-9 --data "$data" --project secrets >/dev/null || true
gzip -9n <"$data/inquest.db" >1.0.db.gz
