# Values for the chart kube-starrocks. offprint takes the operator's place.
operator:
  starrocksOperator:
    enabled: false
starrocks:
  starrocksFESpec:
    replicas: 1
    image: {repository: starrocks/fe-ubuntu, tag: 3.5.7}
    storageSpec: {name: fe, storageSize: 10Gi}
  starrocksBeSpec:
    replicas: 1
    image: {repository: starrocks/be-ubuntu, tag: 3.5.7}
    storageSpec: {name: be, storageSize: 20Gi}
