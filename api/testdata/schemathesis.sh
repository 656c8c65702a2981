#!/usr/bin/env bash
# Checks a server against its OpenAPI document. Run it with no network, as `make test-api` does: made-up requests may tell the server to call any address.
set -euo pipefail
inquest=$1 schemathesis=$2 folder=$(mktemp -d)
cd "$folder"
ip link set lo up

token=$("$inquest" admin setup --org default --project shop --format json | jq -r .admin_token.secret)
echo '<testsuite name="cart"><testcase name="adds"><failure message="boom"/></testcase></testsuite>' | "$inquest" ingest - --project shop --run 0 >/dev/null
"$inquest" serve --listen 127.0.0.1:8230 --rate-limit 0 2>serve.log >/dev/null &
server=$!
trap 'kill $server; wait $server; rm -rf "$folder"' EXIT
curl --silent --fail --retry 90 --retry-all-errors --retry-delay 1 --output /dev/null http://127.0.0.1:8230/readyz

printf '[parameters]\n"path.project" = "shop"\n"path.test" = "adds"\n"query.wait" = 0\n' >schemathesis.toml
# Two checks are left out. The API refuses more than a schema can say, such as a cursor that it did not give; and it takes null for a field that is left out.
# Nor may it revoke the token that it uses.
"$schemathesis" run http://127.0.0.1:8230/openapi.json --header "Authorization: Bearer $token" --seed 1 --max-examples 25 --max-redirects 0 --request-timeout 30 \
  --exclude-operation-id revoke-token --exclude-checks positive_data_acceptance,negative_data_rejection
