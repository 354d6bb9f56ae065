apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata:
  name: demo
  annotations:
    offprint.dev/patches: >-
      [{target: StatefulSet/demo-fe, patch: {spec: {volumeClaimTemplates: [{metadata: {name: fe-meta},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}}]
spec:
  starRocksFeSpec: {image: starrocks/fe-ubuntu:3.5.7, replicas: 3}
  starRocksBeSpec:
    image: starrocks/be-ubuntu:3.5.7
    replicas: 3
    storageVolumes: [{name: be-data, mountPath: /opt/starrocks/be/storage, hostPath: {path: /data/be}}]
