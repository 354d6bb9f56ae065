#!/bin/bash
# The nodes' readiness probe. A rollout goes on to the next node when this passes, so it must mean
# "back in the cluster, and every shard has its copies". Only a cluster that is still being created is
# let off, since its later nodes are not made until the earlier ones are ready.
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

# lacks_pods SERVICE SETTING IS_MEMBER: whether the headless Service lists fewer pods than the setting asks for.
# It lists them ready or not, so in a rollout the others are there. A list without this member is out of date.
lacks_pods() {
  local wanted pods
  wanted=$(sed -n "s/^.*$2: *\([0-9][0-9]*\) *\$/\1/p" "$(dirname "$0")/elasticsearch.yml")
  pods=$(timeout 5 getent ahosts "$CLUSTER_NAME-$1.$NAMESPACE.svc" | cut -d ' ' -f 1 | sort -u)
  { [ "$3" != true ] || grep -qxF "$POD_IP" <<<"$pods"; } && [ "$(grep -c . <<<"$pods")" -lt "${wanted:-0}" ]
}

# Whether data nodes have yet to be made, and no shard has been lost since the whole cluster started.
is_being_created() {
  local harmless='CLUSTER_RECOVERED|DANGLING_INDEX_IMPORTED' table
  [ "$data_nodes" -gt 0 ] || harmless+='|INDEX_CREATED'
  lacks_pods direct expected_nodes "$HAS_DATA" &&
    table=$(ask '/_cluster/state/routing_table?filter_path=**.unassigned_info.reason' --fail) &&
    [[ $table == '{'*'}' ]] &&
    [[ $(sed -E "s/\"reason\":\"($harmless)\"//g" <<<"$table") != *'"reason"'* ]]
}

# A node holds one copy of a shard at most, so a missing copy is excused once every data node has one.
check_unassigned() {
  local shards
  shards=$(ask '/_cat/shards?h=state,shard,index' --fail) || fail "the cluster does not list its shards"
  awk -v nodes="$data_nodes" '
    NF == 0 { next }
    { shard = "shard " $2 " of " $3 }
    $1 == "STARTED" || $1 == "RELOCATING" { copies[shard]++; next }
    { lacking[shard]; seen++ }
    END {
      for (shard in lacking) if (copies[shard] < nodes) {
        print shard " lacks a copy that a node could hold: _cluster/allocation/explain says why"
        exit 1
      }
      if (!seen) { print "the cluster is yellow"; exit 1 }
    }' <<<"$shards" || exit 1
}

check_image() {
  [ "$HAS_DATA" != true ] || "${ES_HOME:-/usr/share/elasticsearch}/probe/readiness.sh" ||
    fail "the image's own probe does not pass"
}

master=$(ask '/_cat/master?local=true&h=id' --write-out ' %{http_code}') || fail "the node does not answer"
if ! [[ $master =~ ^[A-Za-z0-9_-]{2,}[[:space:]]+200$ ]]; then
  [ "$IS_MASTER" = true ] && lacks_pods masters minimum_master_nodes true && exit 0
  fail "the node has not joined a cluster"
fi

# Once only: later trouble, such as another node's restart, must not take this one out of the Service.
if [ -e "$recovered" ]; then
  check_image
  exit 0
fi

health=$(ask '/_cluster/health?master_timeout=5s' --fail) || fail "the cluster does not give its health"
[[ $health =~ \"number_of_data_nodes\":([0-9]+) ]] || fail "the cluster's health is not understood"
data_nodes=${BASH_REMATCH[1]}
if ! [[ $health =~ \"status\":\"(green|yellow)\" ]]; then
  is_being_created && exit 0
  fail "the cluster is red"
fi
# Before a shard initializes, the master looks for its copies and decides, or waits for the node that had it.
for count in initializing_shards number_of_in_flight_fetch number_of_pending_tasks delayed_unassigned_shards; do
  [[ $health =~ \"$count\":0[,}] ]] || fail "shards are still recovering: $count is not 0"
done
[[ $health == *'"status":"green"'* ]] || check_unassigned
check_image
touch "$recovered" || true
