#!/bin/bash
# Stands in for what OpenShift's image does beside each start: it fills the security index, and writes a
# template with the counts of `index_settings` as they were when the node started.
set -uo pipefail
# shellcheck source=/dev/null
source "$ES_PATH_CONF/index_settings"
keys=$ES_PATH_CONF/secret

# The port opens last, and asking before then would only take CPU from the start.
until (: </dev/tcp/localhost/9200) 2>/dev/null; do sleep 1; done
# As in the image, this is asked once, and an error counts as one node or none.
nodes=$(es_util --query=_cat/nodes | wc -l)
until es_util --query=.security/security/config --fail --head >/dev/null; do
  java -Xmx64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xverify:none \
    -cp "$ES_HOME/plugins/opendistro_security/*:$ES_HOME/lib/*" \
    com.amazon.opendistroforelasticsearch.security.tools.OpenDistroSecurityAdmin \
    -i .security -cd security -nhnv -icl -arc -er $((nodes > 1)) \
    -ks "$keys/admin.p12" -kspass kspass -ts "$keys/truststore.p12" -tspass tspass || sleep 10
done

until es_util --query=_template/common.settings.project.template.json --fail -X PUT -d @- <<JSON; do sleep 5; done
{
  "index_patterns": ["app*"],
  "order": 5,
  "settings": {
    "number_of_shards": $PRIMARY_SHARDS,
    "number_of_replicas": $REPLICA_SHARDS,
    "unassigned.node_left.delayed_timeout": "2m"
  },
  "mappings": {"_doc": {"properties": {
    "@timestamp": {"type": "date"},
    "kubernetes": {"properties": {"namespace_name": {"type": "keyword"}}}
  }}}
}
JSON
