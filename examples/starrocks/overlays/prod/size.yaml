apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata:
  name: analytics
spec:
  starRocksFeSpec:
    replicas: 3
    requests: {cpu: "8", memory: 16Gi}
    limits: {memory: 16Gi}
    storageVolumes:
    - {name: fe-meta, mountPath: /opt/starrocks/fe/meta, storageSize: 50Gi}
  starRocksBeSpec:
    replicas: 4
    requests: {cpu: "16", memory: 64Gi}
    limits: {memory: 64Gi}
    storageVolumes:
    - {name: be-data, mountPath: /opt/starrocks/be/storage, storageSize: 1Ti}
