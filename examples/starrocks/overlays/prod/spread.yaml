apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata:
  name: analytics
spec:
  starRocksFeSpec:
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels:
              app.starrocks.ownerreference/name: analytics-fe
