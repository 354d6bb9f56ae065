apiVersion: cluster.ytsaurus.tech/v1
kind: Ytsaurus
metadata: {name: main}
spec:
  coreImage: example.com/ytsaurus:25.2.2
  uiImage: example.com/ui:1
  adminCredentials: {name: admin}
  configOverrides: {name: overrides}
  timbertruck: {image: example.com/sidecars:1, directoryPath: //sys/admin/logs}
  bootstrap:
    tabletCellBundles:
      default: {tabletCellCount: 2, snapshotMedium: fast, nodeTagFilter: roomy}
  discovery:
    instanceCount: 1
    structuredLoggers: [{name: access, category: Access, format: json, enableDelivery: true}]
    locations: [{locationType: Logs, path: /logs}]
    volumeMounts: [{name: logs, mountPath: /logs}]
    volumes: [{name: logs, emptyDir: {}}]
  primaryMasters:
    cellTag: 1
    instanceCount: 1
    hydraPersistenceUploader: {image: example.com/sidecars:1}
    locations:
    - {locationType: MasterChangelogs, path: /yt/changelogs}
    - {locationType: MasterSnapshots, path: /yt/snapshots}
    volumeMounts: &mounts [{name: data, mountPath: /yt}]
    volumeClaimTemplates: &claims
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
  secondaryMasters:
  - cellTag: 12
    instanceCount: 1
    locations:
    - {locationType: MasterChangelogs, path: /yt/changelogs}
    - {locationType: MasterSnapshots, path: /yt/snapshots}
    volumeMounts: *mounts
    volumeClaimTemplates: *claims
  httpProxies: [{instanceCount: 1}]
  dataNodes:
  - instanceCount: 2
    locations: [{locationType: ChunkStore, path: /yt/chunks, medium: ssd}]
    volumeMounts: *mounts
    volumeClaimTemplates: *claims
  tabletNodes: [{instanceCount: 1}]
  schedulers: {instanceCount: 1}
  controllerAgents: {instanceCount: 1}
  queryTrackers: {instanceCount: 1}
  queueAgents: {instanceCount: 1}
  yqlAgents: {instanceCount: 1, dqEngine: {}}
  ui: {instanceCount: 1}
  strawberry: {image: example.com/strawberry:1, logToStderr: true}
---
apiVersion: cluster.ytsaurus.tech/v1
kind: Chyt
metadata: {name: stable}
spec: {ytsaurus: {name: main}, image: example.com/chyt:2.17, makeDefault: true, createPublicClique: true}
---
apiVersion: cluster.ytsaurus.tech/v1
kind: Spyt
metadata: {name: spark}
spec: {ytsaurus: {name: main}, image: example.com/spyt:2.7.0, sparkVersions: [3.5.6]}
---
apiVersion: v1
kind: Secret
metadata: {name: admin}
stringData: {login: alice, password: correct-horse, token: battery-staple}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: overrides}
data:
  cypress-patch.yson: |
    {
      "//home" = [
        {op = add; path = "/team/@limits/disk/ssd"; value = 5};
        {op = add; path = "/team/@acl/end"; value = {action = allow; subjects = [admins]; permissions = [read]}};
        {op = test; path = "/team/@limits"; value = {disk = {ssd = 5}}};
        {op = move; path = "/@new"; from = "/@old"};
      ];
    }
