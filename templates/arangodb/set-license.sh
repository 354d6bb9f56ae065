#!/bin/sh
# Installs the licence. One in JSON is sent as base64, which has no brace.
# Without `force`, the server refuses a licence that ends sooner than the one that it has.
set -eu
file=/secrets/license/license-v2
[ -f "$file" ] || file=/secrets/license/token-v2
if grep -q '{' "$file"; then LICENSE=$(base64 <"$file" | tr -d '\n'); else LICENSE=$(cat "$file"); fi
export LICENSE
token=/secrets/cluster/jwt/token
if [ -f "$token" ]; then login=--server.jwt-secret-keyfile=$token; else login=--server.authentication=false; fi
exec arangosh --server.endpoint="$ARANGO_ENDPOINT" "$login" \
  --javascript.execute-string='db._setLicense(require("internal").env.LICENSE, {force: true})'
