#!/bin/bash
# The nodes' readiness probe. A rollout goes on to the next node when this passes, so it must mean
# "back in the cluster, with its shards". Only a master that has too few peers to elect one is let off.
set -uo pipefail

keys=${ES_PATH_CONF:-/etc/elasticsearch}/secret
# In the container's own files, so that a restart removes it.
recovered=${TMPDIR:-/tmp}/elasticsearch-recovered

fail() {
  echo "$1"
  exit 1
}

ask() {
  curl --silent --noproxy '*' --max-time 8 --cacert "$keys/admin-ca" --cert "$keys/admin-cert" \
    --key "$keys/admin-key" "${@:2}" "${ES_REST_BASEURL:-https://localhost:9200}$1"
}

# The Service lists every master's pod, ready or not. In a rollout the others are there.
no_cluster_can_form() {
  local quorum masters
  quorum=$(sed -n 's/^.*minimum_master_nodes: *\([0-9][0-9]*\) *$/\1/p' "$(dirname "$0")/elasticsearch.yml")
  masters=$(timeout 5 getent ahosts "$CLUSTER_NAME-masters.$NAMESPACE.svc" | cut -d ' ' -f 1 | sort -u)
  grep -qxF "$POD_IP" <<<"$masters" && [ "$(wc -l <<<"$masters")" -lt "${quorum:-0}" ]
}

ask / --output /dev/null || fail "the node does not answer"
if [ "$IS_MASTER" = true ] && no_cluster_can_form; then
  exit 0
fi

master=$(ask '/_cat/master?local=true&h=id' --fail) || fail "the node does not say who its master is"
[[ $master =~ ^[A-Za-z0-9_-]{2,}[[:space:]]*$ ]] || fail "the node has not joined a cluster"
if [ "$HAS_DATA" = true ]; then
  "${ES_HOME:-/usr/share/elasticsearch}/probe/readiness.sh" || fail "the image's own probe does not pass"
fi

# Once only: later recoveries, such as another node's, must not take this one out of the Service.
if [ ! -e "$recovered" ]; then
  health=$(ask '/_cluster/health?master_timeout=5s' --fail) || fail "the cluster does not give its health"
  # Before a shard initializes, the master looks for its copies and decides, or waits for the node that had it.
  for count in initializing_shards number_of_in_flight_fetch number_of_pending_tasks delayed_unassigned_shards; do
    [[ $health =~ \"$count\":0[,}] ]] || fail "shards are still recovering: $count is not 0"
  done
  touch "$recovered" || true
fi
