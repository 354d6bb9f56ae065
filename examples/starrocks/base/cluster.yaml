# What dev and prod share. Counts and sizes are in the overlays.
apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata:
  name: analytics
spec:
  starRocksFeSpec:
    image: starrocks/fe-ubuntu:3.5.7
    configMapInfo: {configMapName: fe-conf, resolveKey: fe.conf}
  starRocksBeSpec:
    image: starrocks/be-ubuntu:3.5.7
    configMapInfo: {configMapName: be-conf, resolveKey: be.conf}
