# shellcheck shell=bash
# What the Jobs share.

set -euo pipefail
here=${BASH_SOURCE[0]%/*}
# shellcheck source-path=SCRIPTDIR
source "$here/cluster.sh"

: "${PATIENCE_SECONDS:=600}" "${SETTLE_SECONDS:=15}" "${POLL_SECONDS:=3}"

# The native driver retries for a long time.
yt() { timeout 60 yt "$@"; }

# from_nodes FILTER JSON: `pick`, with the definitions of nodes.jq.
from_nodes() { jq -ncr -L "$here" "include \"nodes\"; input | $1" <<<"$2"; }

lacks_jq() {
  ! command -v jq >/dev/null &&
    say "this image has no jq: use a newer one, or set offprint.dev/skip: drain,gate,deregister"
}

# list_nodes ATTRIBUTE...
# shellcheck disable=SC2120
list_nodes() {
  local all
  all=$(entries //sys/cluster_nodes state maintenance_requests "$@") && from_nodes 'map(described)' "$all"
}

# has_no_pods SERVICE...: a name that does not resolve says so only while DNS works.
has_no_pods() {
  local service
  for service; do
    if getent hosts "$service.$SERVICE_DOMAIN" >/dev/null; then return 1; fi
  done
  getent hosts "kubernetes.default.${SERVICE_DOMAIN#*.}" >/dev/null
}

# report TEXT: logs it, unless it was the last to be logged.
reported=
report() {
  [[ $1 == "$reported" ]] || say "$1"
  reported=$1
}
