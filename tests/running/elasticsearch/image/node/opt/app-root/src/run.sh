#!/bin/bash
# Stands in for the start script of OpenShift's image. It reads the same mounts and variables, gives half the
# memory to the heap, and leaves Java as the container's first process.
set -euo pipefail
mounted=/usr/share/java/elasticsearch/config
keys=$ES_PATH_CONF/secret

[[ $INSTANCE_RAM =~ ^([0-9]+)([MG])i?$ ]] || { echo "INSTANCE_RAM cannot be $INSTANCE_RAM"; exit 1; }
heap=${BASH_REMATCH[1]}
[ "${BASH_REMATCH[2]}" = M ] || heap=$((heap * 1024))
heap=$((heap / 2))m

cp "$mounted"/* "$ES_PATH_CONF"
install -D -m 600 -t "$keys" /etc/openshift/elasticsearch/secret/*
store() {
  openssl pkcs12 -export -in "$keys/$1" -inkey "$keys/$2" -certfile "$keys/admin-ca" -passout pass:kspass -out "$keys/$3"
}
store admin-cert admin-key admin.p12
store logging-es.crt logging-es.key key.p12
store elasticsearch.crt elasticsearch.key searchguard-key.p12
keytool -importcert -noprompt -file "$keys/admin-ca" -keystore "$keys/truststore.p12" -storepass tspass
cp "$keys/truststore.p12" "$keys/searchguard-truststore.p12"

bash seed.sh &
mkdir -p "/elasticsearch/persistent/$CLUSTER_NAME/logs"
export ES_JAVA_OPTS="-Xms$heap -Xmx$heap -Des.cgroups.hierarchy.override=/"
# A claim is a folder of the test machine, however full that is.
exec "$ES_HOME/bin/elasticsearch" -Ecluster.routing.allocation.disk.watermark.{low=300mb,high=200mb,flood_stage=100mb}
