apiVersion: cluster.ytsaurus.tech/v1
kind: Ytsaurus
metadata: {name: main, namespace: yt}
spec:
  coreImage: example.com/ytsaurus:25.2
  configOverrides: {name: overrides}
  discovery: {instanceCount: 1}
  primaryMasters:
    instanceCount: 1
    cellTag: 1
    locations:
    - {locationType: MasterChangelogs, path: /yt/changelogs}
    - {locationType: MasterSnapshots, path: /yt/snapshots}
    - {locationType: Logs, path: /yt/logs}
    volumeMounts: [{name: data, mountPath: /yt}]
    volumeClaimTemplates: &claims
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
  httpProxies:
  - {instanceCount: 1}
  dataNodes:
  - instanceCount: 3
    locations: [{locationType: ChunkStore, path: /yt/chunks}]
    volumeMounts: [{name: data, mountPath: /yt}]
    volumeClaimTemplates: *claims
  execNodes:
  - &exec
    instanceCount: 1
    jobEnvironment: {cri: {}}
    locations:
    - {locationType: ChunkCache, path: /yt/cache}
    - {locationType: Slots, path: /yt/slots}
    - {locationType: Logs, path: /yt/logs}
    volumeMounts: [{name: node, mountPath: /yt}]
    volumes: [{name: node, emptyDir: {}}]
  - {<<: *exec, name: gpu}
  tabletNodes: [{instanceCount: 1}]
  schedulers: {instanceCount: 1}
  controllerAgents: {instanceCount: 1}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: overrides, namespace: yt}
data: {}
