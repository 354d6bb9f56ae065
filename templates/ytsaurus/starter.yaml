# A YTsaurus cluster that stores tables and runs jobs in containers. `offprint explain Ytsaurus`
# describes every field. Before the first apply, generate its tokens with `offprint secrets`.
apiVersion: cluster.ytsaurus.tech/v1
kind: Ytsaurus
metadata:
  # A namespace holds one cluster. Neither its name nor its namespace may change later.
  name: main
spec:
  coreImage: ghcr.io/ytsaurus/ytsaurus:stable-25.2.2
  uiImage: ghcr.io/ytsaurus/ui:stable

  # To be able to log in, set this before the first apply. The Secret needs `login`, `password` and `token`.
  # adminCredentials: {name: yt-admin}

  discovery: {instanceCount: 1}

  # Masters do not restart by themselves. See `offprint explain ytsaurus-master-update`.
  primaryMasters:
    instanceCount: 3
    # Clusters that talk to each other need different tags. Never change it.
    cellTag: 1
    # Masters share a Kubernetes node only if they must. For data that matters, make this rule `required`.
    affinity:
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector: {matchLabels: {app.kubernetes.io/name: yt-master}}
    resources:
      requests: {cpu: 1, memory: 2Gi}
    locations:
    - {locationType: MasterChangelogs, path: /yt/master/changelogs}
    - {locationType: MasterSnapshots, path: /yt/master/snapshots}
    volumeMounts: [{name: master, mountPath: /yt/master}]
    volumeClaimTemplates:
    - metadata: {name: master}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}

  httpProxies:
  - {instanceCount: 2, serviceType: ClusterIP}
  rpcProxies:
  - {instanceCount: 1}

  # With three or more, each chunk has three copies.
  dataNodes:
  - instanceCount: 3
    resources:
      requests: {cpu: 1, memory: 4Gi}
    locations:
    - {locationType: ChunkStore, path: /yt/node/chunks}
    volumeMounts: [{name: node, mountPath: /yt/node}]
    volumeClaimTemplates:
    - metadata: {name: node}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Gi}}}

  execNodes:
  - instanceCount: 2
    resources:
      requests: {cpu: 1, memory: 2Gi}
    # Jobs run under containerd, in a privileged sidecar with these resources.
    jobEnvironment: {cri: {}}
    jobResources:
      requests: {cpu: 4, memory: 8Gi}
      limits: {memory: 8Gi}
    locations:
    - {locationType: ChunkCache, path: /yt/node/chunk-cache}
    - {locationType: Slots, path: /yt/node/slots}
    - {locationType: ImageCache, path: /yt/node/images}
    volumeMounts: [{name: node, mountPath: /yt/node}]
    volumes: [{name: node, emptyDir: {sizeLimit: 50Gi}}]
  schedulers: {instanceCount: 1}
  controllerAgents: {instanceCount: 1}

  # Dynamic tables and the operations archive need tablet nodes.
  tabletNodes:
  - instanceCount: 1
    resources:
      requests: {cpu: 1, memory: 4Gi}

  ui: {instanceCount: 1, serviceType: ClusterIP}
