apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata:
  name: analytics
spec:
  starRocksFeSpec:
    replicas: 1
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
    storageVolumes:
    - {name: fe-meta, mountPath: /opt/starrocks/fe/meta, storageSize: 10Gi}
  starRocksBeSpec:
    replicas: 1
    requests: {cpu: "2", memory: 4Gi}
    limits: {memory: 4Gi}
    storageVolumes:
    - {name: be-data, mountPath: /opt/starrocks/be/storage, storageSize: 20Gi}
