# A shared-nothing StarRocks cluster: three frontends (FE) and three backends (BE).
#
#   offprint check FILE                       finds mistakes
#   offprint secrets FILE                     generates root's password
#   offprint render FILE                      prints the objects
#   offprint explain StarRocksCluster.spec    describes every field
apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata:
  # Every object is named after this. If you rename it later, you get a new, empty cluster.
  name: starrocks
  annotations:
    offprint.dev/mint-root-password: "true"
spec:
  starRocksFeSpec:
    image: starrocks/fe-ubuntu:3.5.7
    # Frontends elect a leader, so keep the number odd.
    replicas: 3
    requests: {cpu: "4", memory: 12Gi}
    limits: {memory: 12Gi}
    # A Job sets root's password to this value. Every component needs it to join the cluster.
    feEnvVars:
    - name: MYSQL_PWD
      valueFrom: {secretKeyRef: {name: starrocks-root, key: password}}
    # Ports are read from this file, and editing it restarts the frontends.
    configMapInfo: {configMapName: starrocks-fe-conf, resolveKey: fe.conf}
    # Add `storageClassName` to choose a class. Later you can only raise the size.
    storageVolumes:
    - {name: fe-meta, mountPath: /opt/starrocks/fe/meta, storageSize: 20Gi}

  starRocksBeSpec:
    image: starrocks/be-ubuntu:3.5.7
    # Tables keep three copies by default. If you lower this, a Job first moves the tablets away.
    replicas: 3
    requests: {cpu: "4", memory: 16Gi}
    limits: {memory: 16Gi}
    beEnvVars:
    - name: MYSQL_PWD
      valueFrom: {secretKeyRef: {name: starrocks-root, key: password}}
    configMapInfo: {configMapName: starrocks-be-conf, resolveKey: be.conf}
    storageVolumes:
    - {name: be-data, mountPath: /opt/starrocks/be/storage, storageSize: 200Gi}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: starrocks-fe-conf
data:
  # This replaces the image's fe.conf. Keep the heap below the memory limit.
  fe.conf: |
    LOG_DIR = ${STARROCKS_HOME}/log
    JAVA_OPTS = "-Xmx8192m -XX:+UseG1GC -Dlog4j2.formatMsgNoLookups=true"
    http_port = 8030
    rpc_port = 9020
    query_port = 9030
    edit_log_port = 9010
    sys_log_level = INFO
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: starrocks-be-conf
data:
  be.conf: |
    JAVA_OPTS = "--add-opens=java.base/java.util=ALL-UNNAMED"
    be_port = 9060
    webserver_port = 8040
    heartbeat_service_port = 9050
    brpc_port = 8060
    sys_log_level = INFO
