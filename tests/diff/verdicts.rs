//! A table of changes for each system, with all that `diff` must say of each.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::{all, diff, report, with};
use crate::support::{fixture, render};

/// What restarts, waits and runs again, and the dangers less their system's name. `change` if none of those.
fn verdict(report: &Json) -> String {
    let name = |it: &&Json| it["workload"].as_str().unwrap().split_once('/').unwrap().1.to_owned();
    let names = |key| all(report, key).iter().map(name).collect::<Vec<_>>();
    let jobs = names("jobs").iter().map(|name| name.rsplit_once('-').unwrap().0.to_owned()).collect();
    let systems = ["starrocks-", "ytsaurus-", "dolphinscheduler-", "elasticsearch-"];
    let code = |it: &&Json| {
        systems.iter().fold(it["code"].as_str().unwrap(), |code, name| code.trim_start_matches(name)).to_owned()
    };
    let dangers: BTreeSet<String> =
        all(report, "dangers").iter().filter(|it| it["accepted"] == false).map(code).collect();
    let parts = [
        ("restart", names("restarts")),
        ("wait", names("waiting")),
        ("run", jobs),
        ("DANGER", Vec::from_iter(dangers)),
    ];
    let parts: Vec<String> = parts
        .iter()
        .filter(|(_, all)| !all.is_empty())
        .map(|(word, all)| format!("{word} {}", all.join(" ")))
        .collect();
    if parts.is_empty() { report["verdict"].as_str().unwrap().to_owned() } else { parts.join("; ") }
}

/// Each row is the edits that make the old side from the fixture, those that make the new side from the old, and the verdict.
/// No procedure covers a danger here: `tests/procedures/` and each system's tests say which do.
pub fn assert_table(text: &str, rows: &[(&str, &str, &str)]) {
    let wrong = rows.iter().filter_map(|(before, edits, expected)| {
        let old = with(text, before);
        let run = diff(&old, &with(&old, edits), &["--format=json", "--skip=all"]);
        let found = verdict(&serde_json::from_str(run.success()).unwrap());
        (found != *expected).then(|| format!("{edits:?}\n  expected: {expected}\n     found: {found}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const FE: &str = "    replicas: 3\n    requests: {cpu: 4";
const SCALED: &str = "    autoScalingPolicy:\n      minReplicas: 2\n      maxReplicas: 10\n";

#[test]
fn starrocks() {
    let on_fe = |field: &str| format!("{FE} =>     {field}\n{FE}");
    let no_disk = "storageClassName: ssd, storageSize: 1.5Ti => storageClassName: emptyDir";
    let text = fixture("starrocks/complete");
    let section = |from: &str, to: &str| format!("{} => ", &text[text.find(from).unwrap()..text.find(to).unwrap()]);
    let (no_be, no_cn) =
        (section("  starRocksBeSpec", "  starRocksCnSpec"), section("  starRocksCnSpec", "  starRocksFeProxySpec"));
    let deletes = on_fe("persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}");
    let shared_data = "http_port = 8130 => run_mode = shared_data";
    let restorable =
        format!("{shared_data} && {}", on_fe("configMaps: [{name: sales-fe, mountPath: /opt/starrocks/fe/conf}]"));
    let fixed_count = format!("{SCALED} =>     replicas: 4\n");
    let to_scaled = format!("    replicas: 4\n => {SCALED}");
    let allowed = "  name: sales\n =>   name: sales\n  annotations: {offprint.dev/allow: starrocks-fewer-fe}\n";
    assert_table(
        &text,
        &[
            (
                "",
                "cpu: 0.5 => cpu: 500m && 1.5Ti => 1536Gi && {cpu: 8, memory: 32Gi} => {memory: 32768Mi, cpu: '8'}",
                "same",
            ),
            ("", &on_fe("schedulerName: default-scheduler"), "same"),
            ("", "replicas: 3 =>> replicas: 5", "change"),
            ("", "maxReplicas: 10 => maxReplicas: 5", "change"),
            ("", &no_cn, "change"),
            (&fixed_count, "replicas: 4 => replicas: 1", "change"),
            ("", "= INFO => = WARN", "restart sales-fe"),
            ("", "memory: 32Gi => memory: 64Gi", "restart sales-be"),
            ("", "not-a-real-password => another-one", "restart sales-fe; DANGER root-password"),
            ("", "query_port = 9130 => query_port = 9230", "restart sales-fe sales-be sales-cn"),
            ("", "3.5.7 =>> 3.5.8", "restart sales-fe sales-be sales-cn"),
            (
                "",
                "be-ubuntu:3.5.7 => be-ubuntu:4.0.1 && cn-ubuntu:3.5.7 => cn-ubuntu:4.0.1",
                "restart sales-be sales-cn",
            ),
            (
                "3.5.7 =>> 4.0.1 && fe-ubuntu:4.0.1 => fe-ubuntu:3.5.7",
                "fe-ubuntu:3.5.7 => fe-ubuntu:4.0.1",
                "restart sales-fe",
            ),
            ("", "3.5.7 =>> 3.4.9", "restart sales-fe sales-be sales-cn"),
            (&on_fe("updateStrategy: {type: OnDelete}"), "= INFO => = WARN", "wait sales-fe"),
            (
                &on_fe("updateStrategy: {rollingUpdate: {partition: 2}}"),
                "= INFO => = WARN",
                "restart sales-fe; wait sales-fe",
            ),
            ("", "replicas: 3 => replicas: 1", "DANGER fewer-fe"),
            ("", &format!("replicas: 3 => replicas: 1 && {allowed}"), "change"),
            (allowed, "replicas: 3 => replicas: 1 && starrocks-fewer-fe => no-effect", "DANGER fewer-fe"),
            ("", "replicas: 3\n    requests: {cpu: 8 => replicas: 2\n    requests: {cpu: 8", "DANGER fewer-be"),
            ("", &no_be, "DANGER data-removed fewer-be"),
            (no_disk, "memory: 32Gi => memory: 64Gi", "restart sales-be; DANGER ephemeral-data"),
            (no_disk, "replicas: 3 =>> replicas: 5", "change"),
            ("", no_disk, "restart sales-be; DANGER data-removed ephemeral-data immutable-field"),
            (
                &on_fe("updateStrategy: {rollingUpdate: {partition: 3}}"),
                "partition: 3 => partition: 1",
                "restart sales-fe",
            ),
            ("", &on_fe("updateStrategy: {rollingUpdate: {partition: 3}}"), "change"),
            (
                "",
                "sys_log_level = INFO => meta_dir = /opt/starrocks/fe/meta/new",
                "restart sales-fe; DANGER data-removed",
            ),
            ("", "sys_log_level = INFO => meta_dir = ${STARROCKS_HOME}/meta/", "restart sales-fe"),
            ("", "storageSize: 1.5Ti => storageSize: 1.5Ti, subPath: be", "restart sales-be; DANGER data-removed"),
            ("3.5.7 =>> 3.1.0", "be-ubuntu:3.1.0 => be-ubuntu:4.0.0", "restart sales-be; DANGER upgrade"),
            ("", &deletes, "DANGER claims-deleted"),
            ("", "1.5Ti => 2Ti", "DANGER immutable-field"),
            ("", &on_fe("podManagementPolicy: OrderedReady"), "DANGER immutable-field"),
            ("", "  name: sales\n =>   name: trade\n", "DANGER address data-removed fewer-be fewer-fe"),
            ("", "namespace: olap =>> namespace: other", "DANGER address data-removed fewer-be fewer-fe"),
            ("", "sys_log_level = INFO => edit_log_port = 9110", "restart sales-fe; DANGER address"),
            ("", "arrow_flight_port => heartbeat_service_port", "restart sales-be; DANGER address"),
            ("", "3.5.7 =>> 4.0.1", "restart sales-fe sales-be sales-cn; DANGER upgrade"),
            ("", "be-ubuntu:3.5.7 => be-ubuntu:4.1.0", "restart sales-be; DANGER upgrade"),
            ("", "be-ubuntu:3.5.7 => be-ubuntu:3.4.9", "restart sales-be; DANGER upgrade"),
            ("", &on_fe("runAsNonRoot: true"), "restart sales-fe; DANGER file-owner"),
            (&on_fe("runAsNonRoot: true"), "runAsNonRoot: true => runAsNonRoot: false", "restart sales-fe"),
            ("", "sys_log_level = INFO => run_mode = shared_data", "restart sales-fe; DANGER run-mode"),
            (&fixed_count, &to_scaled, "DANGER replicas-handover"),
            (
                &on_fe("updateStrategy: {rollingUpdate: {maxUnavailable: 2}}"),
                "= INFO => = WARN",
                "restart sales-fe; DANGER fe-quorum",
            ),
            (
                &restorable,
                "spec:\n => spec:\n  disasterRecovery: {enabled: true}\n",
                "restart sales-fe; DANGER restoring",
            ),
        ],
    );
}

#[test]
fn dolphinscheduler() {
    let scaler =
        "  hpa: {min_replicas: 2, max_replicas: 9, cpu_average_utilization: 70, mem_average_utilization: 80}\n";
    let (unscaled, scaled) = (format!("{scaler} =>   # fixed\n"), format!("  # fixed\n => {scaler}"));
    let one_worker = format!("{unscaled} &&   log_pvc_name: logs =>   replicas: 1\n  log_pvc_name: logs");
    let claim = "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: logs}\nspec: {accessModes: [ReadWriteOnce]}\n";
    let with_claim = format!(
        "{one_worker} && stringData: {{password: tr0ub4dor}}\n => stringData: {{password: tr0ub4dor}}\n{claim}"
    );
    let everything = "restart ds-alert-deployment ds-api-deployment ds-master ds-worker; run ds-schema";
    assert_table(
        &fixture("dolphinscheduler/cluster"),
        &[
            ("", "  replicas: 2 =>   replicas: 3", "change"),
            ("", "max_replicas: 9 => max_replicas: 12", "change"),
            ("", "max_replicas: 9 => max_replicas: 3", "change"),
            (
                "",
                "min_replicas: 2, max_replicas: 9 => min_replicas: 1, max_replicas: 1",
                "DANGER running-tasks task-logs",
            ),
            ("", "readiness-probe: \"true\" => readiness-probe: \"false\"", "restart ds-api-deployment"),
            ("", "memory: 4Gi => memory: 8Gi", "restart ds-worker; DANGER running-tasks"),
            (
                "  log_pvc_name: logs\n => ",
                "memory: 4Gi => memory: 8Gi",
                "restart ds-worker; DANGER running-tasks task-logs",
            ),
            (
                &unscaled,
                "  log_pvc_name: logs =>   replicas: 2\n  log_pvc_name: logs",
                "DANGER running-tasks task-logs",
            ),
            (&with_claim, "  replicas: 1\n  log =>   replicas: 2\n  log", "DANGER shared-claim"),
            ("", "3.1.9 =>> 3.1.10", &format!("{everything}; DANGER running-tasks upgrade")),
            ("", "zk:2181 => other:2181", "restart ds-master; run ds-schema; DANGER mismatch"),
            (&unscaled, &scaled, "DANGER replicas-handover running-tasks task-logs"),
            ("", "  node_port: 30346\n => ", "change"),
            ("", "log_pvc_name: logs => log_pvc_name: other", "restart ds-worker; DANGER running-tasks task-logs"),
            (
                "",
                "    offprint.dev/password-secret: database\n    offprint.dev/readiness =>     offprint.dev/readiness && password: \"\"\n  replicas: 1 => password: hunter22\n  replicas: 1",
                "restart ds-api-deployment; DANGER password-exposed",
            ),
        ],
    );
}

#[test]
fn taking_over_from_bare_pods_is_a_danger() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: ds-worker-x, labels: {app: ds-worker}}}";
    assert_eq!(verdict(&report(pod, &fixture("dolphinscheduler/cluster"))), "DANGER takeover");
}

#[test]
fn objects_of_the_users_own() {
    let text = "
{apiVersion: v1, kind: Namespace, metadata: {name: own}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: files}, spec: {resources: {requests: {storage: 1Gi}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: zk}
spec:
  replicas: 3
  persistentVolumeClaimRetentionPolicy: {whenScaled: Retain}
  template: {spec: {containers: [{name: zk, image: zk:1, env: [{name: A}, {name: B}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1024Mi}}}}]
";
    assert_table(
        text,
        &[
            (
                "",
                "1024Mi => 1Gi && storage: 1Gi}}}}\n => storage: 1073741824}}}}\n && {name: A} => {name: A, value: ''}",
                "same",
            ),
            ("", "storage: 1Gi => storage: 2Gi", "change"),
            ("", "replicas: 3 => replicas: 2", "change"),
            ("", "{name: A}, {name: B} => {name: B}, {name: A}", "restart zk"),
            ("replicas: 3 => replicas: 0", "zk:1 => zk:2", "change"),
            ("", "storage: 1Gi => storage: 1Mi", "DANGER immutable-field"),
            ("", "{name: zk}\n => {name: keeper}\n", "DANGER data-removed"),
            ("", "{name: files} => {name: other}", "DANGER data-removed"),
            ("", "{name: own} => {name: other}", "DANGER data-removed"),
            ("", "whenScaled: Retain => whenDeleted: Delete", "DANGER claims-deleted"),
            ("", "replicas: 3 => replicas: 3\n  ordinals: {start: 3}", "DANGER data-removed"),
            (
                "",
                "{containers: => {securityContext: {}, containers: && replicas: 3 => replicas: 3\n  revisionHistoryLimit: 10",
                "same",
            ),
            ("Retain => Delete", "replicas: 3 => replicas: 2", "DANGER claims-deleted"),
            ("", "  replicas: 3\n => ", "DANGER replicas-handover"),
            (
                "",
                "1024Mi => 2Gi && {name: zk}\n => {name: zk, annotations: {offprint.dev/allow: immutable-field}}\n",
                "change",
            ),
        ],
    );
}

#[test]
fn specs_and_rendered_output_compare_alike() {
    for path in crate::support::good_fixtures() {
        let text = std::fs::read_to_string(&path).unwrap();
        let flags = crate::support::flags_of(&text);
        let rendered = crate::support::offprint(&[&["render", "-"], &*flags].concat(), &text);
        assert_eq!(diff(rendered.success(), &text, &flags).success(), "No change.\n", "{}", path.display());
    }
    let old = fixture("starrocks/complete");
    let new = with(&old, "= INFO => = WARN && replicas: 3 => replicas: 2");
    let (old_output, new_output) = (render(&old), render(&new));
    for (before, after) in [
        (old_output.success(), new.as_str()),
        (&old, new_output.success()),
        (old_output.success(), new_output.success()),
    ] {
        assert_eq!(report(before, after), report(&old, &new));
    }
}

#[test]
fn fail_on_includes_what_is_graver() {
    let old = fixture("starrocks/complete");
    for (edits, expected) in [
        ("", [0, 0, 0]),
        ("replicas: 3 => replicas: 5", [3, 0, 0]),
        ("= INFO => = WARN", [3, 3, 0]),
        ("1.5Ti => 1Ti", [3, 3, 3]),
    ] {
        let new = with(&old, edits);
        let statuses =
            ["change", "restart", "danger"].map(|level| diff(&old, &new, &["--fail-on", level]).status.unwrap());
        assert_eq!((statuses, diff(&old, &new, &[]).status), (expected, Some(0)), "{edits}");
    }
}

pub const NODES: &str = "  httpProxies:\n =>   dataNodes:
  - instanceCount: 6
    locations: [{locationType: ChunkStore, path: /yt/chunks}]
    volumeMounts: [{name: data, mountPath: /yt}]
    volumes: [{name: data, hostPath: {path: /mnt/a}}]
  schedulers: {instanceCount: 1}
  controllerAgents: {instanceCount: 1}
  tabletNodes: [{instanceCount: 3, image: tablets:25.2.1}]
  execNodes:
  - instanceCount: 2
    image: exec:25.2.1
    locations: [{locationType: ChunkCache, path: /yt/cache}, {locationType: Slots, path: /yt/slots}]
    volumeMounts: [{name: data, mountPath: /yt}]
    volumes: [{name: data, emptyDir: {}}]
  httpProxies:\n";

#[test]
fn ytsaurus() {
    let proxies = "httpProxies:\n  - instanceCount: 1";
    let on_proxies = |field: &str| format!("{proxies} => {proxies}\n    {field}");
    let on_masters = |field: &str| format!("    cellTag: 1\n =>     cellTag: 1\n    {field}\n");
    let on_cluster = |field: &str| format!("  discovery: =>   {field}\n  discovery:");
    let level = "loggers: [{name: debug, minLogLevel: debug, writerType: stderr}]";
    let jobs = "run yt-master-init-job-default yt-scheduler-init-job-user yt-tablet-node-init-job-bundles \
                yt-scheduler-init-job-op-archive yt-client-init-job-cypress-patch";
    let everything =
        |dangers: &str| format!("restart ca dnd ds end hp sch; wait ms tnd; {jobs}; DANGER {dangers} tablet-update");
    let tls = "caBundle: {name: ca}\n  nativeTransport: {tlsSecret: {name: tls}, tlsRequired: true, tlsInsecure: true}";
    let masters_jobs =
        "run yt-master-init-job-default yt-tablet-node-init-job-bundles yt-client-init-job-cypress-patch";
    assert_table(
        &with(&fixture("ytsaurus/minimal"), NODES),
        &[
            ("", &format!("{proxies} => httpProxies:\n  - instanceCount: 3"), "change"),
            ("", "instanceCount: 6 => instanceCount: 9", "change"),
            ("", &on_proxies(level), "restart hp"),
            ("", &on_proxies("resources: {requests: {memory: 8Gi}}"), "restart hp"),
            ("", &on_masters(level), "wait ms"),
            ("", &on_masters("image: other:1"), &format!("wait ms; {masters_jobs}; DANGER master-image")),
            ("", "tablets:25.2.1 => tablets:25.2.2", "wait tnd; DANGER tablet-update"),
            ("", "exec:25.2.1 => exec:25.2.2", "restart end; DANGER running-jobs"),
            ("", "instanceCount: 6 => instanceCount: 5", "DANGER data-removed"),
            ("", "/mnt/a => /mnt/b", "restart dnd; DANGER data-removed"),
            ("", "hostPath: {path: /mnt/a} => emptyDir: {}", "restart dnd; DANGER data-removed ephemeral-data"),
            ("", "  - instanceCount: 6 =>   - name: ssd\n    instanceCount: 6", "DANGER address data-removed"),
            ("", "storage: 10Gi => storage: 20Gi", "DANGER immutable-field"),
            ("", "cellTag: 1 => cellTag: 2", &everything("cell-identity running-jobs")),
            (
                &on_cluster("ephemeralCluster: true"),
                "    instanceCount: 1\n    cellTag =>     instanceCount: 3\n    cellTag",
                &everything("master-cells running-jobs"),
            ),
            (
                "",
                "discovery: {instanceCount: 1} => discovery: {instanceCount: 3}",
                &everything("running-jobs shared-config"),
            ),
            (
                "instanceCount: 6 => instanceCount: 4",
                "instanceCount: 4 => instanceCount: 5",
                "wait ms; DANGER shared-config",
            ),
            ("", &on_cluster("ephemeralCluster: true"), "restart dnd end; wait ms; DANGER ephemeral-data running-jobs"),
            ("", &on_cluster("hostNetwork: true"), &everything("address running-jobs")),
            (
                "",
                &on_cluster("useShortNames: false"),
                &format!("{jobs}; DANGER address data-removed running-jobs tablet-update"),
            ),
            ("", &on_cluster(tls), &(everything("running-jobs") + " tls-switch")),
            (
                &on_cluster("clusterMaintenance: {shutdown: ExceptMasters}"),
                "ytsaurus:25.2 => ytsaurus:25.3",
                &format!("wait ms; {jobs}; DANGER job-in-maintenance master-image newer-than-masters"),
            ),
        ],
    );
}

#[test]
fn elasticsearch() {
    let (data, master) = ("nodeCount: 1, genUUID: d4t4", "nodeCount: 1, genUUID: m4st");
    let large = format!(
        "ZeroRedundancy => SingleRedundancy && {data} => nodeCount: 4, genUUID: d4t4 && {master} => nodeCount: 3, genUUID: m4st"
    );
    let memory = "genUUID: d4t4 => genUUID: d4t4, resources: {limits: {memory: 32Gi}}";
    let no_disk = ", storage: {size: 100Gi, storageClassName: ssd} => ";
    let nodes = "logs-cd-d4t4-1 logs-cd-d4t4-2 logs-cd-d4t4-3 logs-cd-d4t4-4";
    assert_table(
        &fixture("elasticsearch/openshift"),
        &[
            (&large, "nodeCount: 4 => nodeCount: 5", "run logs-setup"),
            (&large, "SingleRedundancy => FullRedundancy", "run logs-setup"),
            (&large, memory, &format!("restart {nodes}")),
            ("", "size: 100Gi => size: 200Gi", "change"),
            ("", "minAge: 7d => minAge: 30d", "change"),
            (&large, "nodeCount: 4 => nodeCount: 2", "run logs-setup; DANGER fewer-data-nodes"),
            (&large, "nodeCount: 4 => nodeCount: 3", "run logs-setup; DANGER fewer-data-nodes"),
            (
                &format!("{data} => nodeCount: 2, genUUID: d4t4"),
                "nodeCount: 2 => nodeCount: 1",
                "run logs-setup; DANGER fewer-data-nodes",
            ),
            ("", "d4t4 => othr", "DANGER fewer-data-nodes renamed-nodes"),
            (&large, "nodeCount: 3 => nodeCount: 1", "run logs-setup; DANGER fewer-masters"),
            (
                "",
                "genUUID: m4st => genUUID: m4st, resources: {limits: {memory: 8Gi}}",
                "restart logs-m-m4st; DANGER master-restart",
            ),
            (no_disk, memory, "restart logs-cd-d4t4-1; DANGER ephemeral-data"),
            ("", no_disk, "restart logs-cd-d4t4-1; DANGER data-removed ephemeral-data storage"),
            ("", "size: 100Gi => size: 50Gi", "DANGER immutable-field storage"),
            ("", "storageClassName: ssd => storageClassName: hdd", "DANGER immutable-field storage"),
            ("", "[{namespace: ci- => [{namespace: prod, minAge: 9d}, {namespace: ci-", "DANGER retention"),
            (
                "",
                "    mappings:\n =>     mappings:\n    - {name: audit, policyRef: week}\n",
                "run logs-setup; DANGER retention",
            ),
            ("", "minAge: 7d => minAge: 3d", "DANGER retention"),
            ("", "diskThresholdPercent: 80 => diskThresholdPercent: 60", "DANGER retention"),
            ("", "ci-, minAge: 1d => ci-, minAge: 1h", "DANGER retention"),
        ],
    );
}

#[test]
fn a_new_ca_is_a_danger() {
    let with_ca = |ca: &str| {
        format!(
            "{}---\n{{apiVersion: v1, kind: Secret, metadata: {{name: logs}}, stringData: {{admin-ca: {ca}}}}}",
            fixture("elasticsearch/openshift")
        )
    };
    assert!(verdict(&report(&with_ca("one"), &with_ca("two"))).contains("new-ca"));
}
