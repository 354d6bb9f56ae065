//! A small cluster of each system, in the variants that the tests move between.

#[derive(Clone, Copy, Default)]
pub struct Variant {
    /// A setting differs that the delicate pods read.
    pub is_retuned: bool,
    pub is_larger: bool,
    /// A stateless part is left out.
    pub is_trimmed: bool,
    /// The delicate pods have an image that never starts.
    pub is_broken: bool,
}

impl Variant {
    fn image(self, name: &str) -> String {
        format!("example.com/{name}{}", if self.is_broken { "-never-ready" } else { "" })
    }

    fn count(self, least: u32) -> u32 {
        least + u32::from(self.is_larger)
    }

    fn setting(self) -> u32 {
        2 + u32::from(self.is_retuned)
    }

    fn part(self, text: &str) -> &str {
        if self.is_trimmed { "" } else { text }
    }
}

pub fn starrocks(variant: Variant) -> String {
    let (image, setting, count) = (variant.image("fe"), variant.setting(), variant.count(1));
    let part = variant.part("starRocksFeProxySpec: {replicas: 1}");
    format!(
        "apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata: {{name: demo}}
spec:
  starRocksFeSpec:
    image: {image}:3.5.7
    replicas: 3
    configMapInfo: {{configMapName: fe, resolveKey: fe.conf}}
    storageVolumes: [{{name: fe-meta, mountPath: /opt/starrocks/fe/meta, storageSize: 10Gi}}]
  starRocksBeSpec:
    image: example.com/be:3.5.7
    replicas: {count}
    storageVolumes: [{{name: be-data, mountPath: /opt/starrocks/be/storage, storageSize: 1Ti}}]
  {part}
---
{{apiVersion: v1, kind: ConfigMap, metadata: {{name: fe}}, data: {{fe.conf: 'sys_log_roll_num = {setting}'}}}}
"
    )
}

pub fn ytsaurus(variant: Variant) -> String {
    let (image, setting, count) = (variant.image("ytsaurus"), variant.setting(), variant.count(1));
    let part = variant.part("rpcProxies: [{instanceCount: 1}]");
    format!(
        "apiVersion: cluster.ytsaurus.tech/v1
kind: Ytsaurus
metadata: {{name: main}}
spec:
  coreImage: example.com/ytsaurus:25.2
  ephemeralCluster: true
  uiImage: example.com/ui:1
  configOverrides: {{name: overrides}}
  discovery: {{instanceCount: 1}}
  primaryMasters:
    instanceCount: 1
    cellTag: 1
    locations: [{{locationType: MasterChangelogs, path: /yt/log}}, {{locationType: MasterSnapshots, path: /yt/snap}}]
    volumeMounts: [{{name: data, mountPath: /yt}}]
    volumeClaimTemplates:
    - metadata: {{name: data}}
      spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 10Gi}}}}}}
  dataNodes:
  - image: {image}:25.2
    instanceCount: 3
    locations: [{{locationType: ChunkStore, path: /yt/chunks}}]
    volumeMounts: [{{name: data, mountPath: /yt}}]
    volumeClaimTemplates:
    - metadata: {{name: data}}
      spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 10Gi}}}}}}
  httpProxies: [{{instanceCount: {count}}}]
  ui: {{instanceCount: 1}}
  {part}
---
apiVersion: v1
kind: ConfigMap
metadata: {{name: overrides}}
data: {{ytserver-data-node.yson: '{{data_node={{read_thread_count={setting}}}}}'}}
"
    )
}

pub fn dolphinscheduler(variant: Variant) -> String {
    let resource = |kind: &str, name: &str, own: &str| {
        format!(
            "---
apiVersion: ds.apache.dolphinscheduler.dev/v1alpha1
kind: {kind}
metadata: {{name: {name}}}
spec:
  {own}
  version: 3.2.2
  zookeeper_connect: zookeeper:2181
  datasource: {{drive_name: org.postgresql.Driver, url: 'jdbc:postgresql://db/ds', username: ds, password: hunter2}}
"
        )
    };
    let (image, setting) = (variant.image("master"), variant.setting());
    let master = format!(
        "replicas: 3\n  repository: {image}\n  pod: {{envs: [{{name: MASTER_EXEC_THREADS, value: '{setting}'}}]}}"
    );
    // With a claim for uploaded files, removing the API server would restart the workers.
    let api = resource("DSApi", "ds-api, annotations: {offprint.dev/files-claim: none}", "replicas: 1");
    resource("DSMaster", "ds-master", &master)
        + &resource("DSWorker", "ds-worker", &format!("replicas: {}", variant.count(1)))
        + &resource("DSAlert", "ds-alert", "replicas: 1").replace("  zookeeper_connect: zookeeper:2181\n", "")
        + variant.part(&api)
}

/// Without the patch, each node would take half a minute.
pub fn elasticsearch(variant: Variant) -> String {
    let (image, setting, count) = (variant.image("elasticsearch") + ":6.8.1", variant.setting(), variant.count(1));
    let part = variant.part("- {roles: [client], nodeCount: 1, genUUID: cccc}");
    format!(
        "# flags: --api-versions v1,apps/v1,batch/v1
apiVersion: logging.openshift.io/v1
kind: Elasticsearch
metadata:
  name: logs
  annotations:
    logging.openshift.io/elasticsearch-cert-management: 'true'
    offprint.dev/patches: |
      - {{target: Deployment/*, patch: {{spec: {{minReadySeconds: 0}}}}}}
      - {{target: StatefulSet/*, patch: {{spec: {{minReadySeconds: 0}}}}}}
      - {{target: Deployment/*, patch: [{{op: replace, path: /spec/template/spec/containers/0/image, value: {image}}}]}}
spec:
  managementState: Managed
  redundancyPolicy: SingleRedundancy
  indexManagement:
    policies:
    - name: week
      pollInterval: 15m
      phases: {{delete: {{minAge: 7d, pruneNamespacesInterval: 1h, namespaceSpec: [{{namespace: ci-, minAge: 1d}}]}}}}
    mappings: [{{name: app, policyRef: week}}]
  nodes:
  - roles: [data, master]
    nodeCount: 3
    genUUID: aaaa
    storage: {{size: 1Gi}}
    resources: {{limits: {{memory: {setting}Gi}}}}
  - {{roles: [client], nodeCount: {count}, genUUID: bbbb}}
  {part}
"
    )
}

/// Without the patch, each member would take half a minute.
pub fn arangodb(variant: Variant) -> String {
    let (image, setting, count) = (variant.image("arangodb"), variant.setting(), variant.count(2));
    let access = if variant.is_trimmed { "None" } else { "LoadBalancer" };
    let allow = if variant.is_larger { "offprint.dev/allow: arangodb-reused-id, " } else { "" };
    format!(
        "apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata:
  name: graph
  annotations: {{{allow}offprint.dev/patches: '[{{target: Deployment/*, patch: {{spec: {{minReadySeconds: 0}}}}}}]'}}
spec:
  mode: Cluster
  image: {image}:3.12.4
  bootstrap: {{passwordSecretNames: {{root: Auto}}}}
  externalAccess: {{type: {access}}}
  agents: {{count: 3, args: [--server.minimal-threads={setting}]}}
  dbservers: {{count: {count}, args: [--server.minimal-threads={setting}]}}
  coordinators: {{count: 2}}
"
    )
}

/// ArangoDB in another mode, with the default number of members.
pub fn arangodb_in(mode: &str) -> String {
    let spec = arangodb(Variant::default()).replace("mode: Cluster", &format!("mode: {mode}"));
    Vec::from_iter(spec.lines().filter(|line| !line.contains("count:"))).join("\n")
}
