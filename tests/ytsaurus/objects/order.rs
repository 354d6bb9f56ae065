//! Waves, and who replaces a pod.

use super::{CLUSTER, DELIVERED_LOG, TIMBERTRUCK, UPLOADER, gpu_nodes_with, masters_with, with};
use crate::support::{render, title, wave};

/// The waves of the masters, their Job, a proxy, the bundles' Job, the archive's and the patch's.
fn waves(text: &str) -> [i32; 6] {
    let wanted = [
        "StatefulSet/ms",
        "Job/yt-master-init-job",
        "StatefulSet/hp",
        "Job/yt-tablet-node-init-job",
        "Job/yt-scheduler-init-job-op-archive",
        "Job/yt-client-init-job",
    ];
    waves_of(text, wanted)
}

fn waves_of<const N: usize>(text: &str, wanted: [&str; N]) -> [i32; N] {
    let objects = render(text).objects();
    wanted.map(|start| wave(objects.iter().find(|object| title(object).starts_with(start)).expect(start)))
}

#[test]
fn everything_follows_the_masters() {
    assert_eq!(waves(CLUSTER), [2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_pod_shares_its_wave_with_what_its_sidecar_needs() {
    assert_eq!(waves(&masters_with(CLUSTER, UPLOADER)), [2, 2, 2, 5, 6, 7]);
    assert_eq!(waves(&masters_with(CLUSTER, "sidecars: ['{name: a, image: a}']")), [2, 2, 2, 5, 6, 7]);
    assert_eq!(waves(&masters_with(&with(TIMBERTRUCK), DELIVERED_LOG)), [2, 2, 2, 2, 2, 7]);
    assert_eq!(waves(&gpu_nodes_with(&with(TIMBERTRUCK), DELIVERED_LOG)), [2, 3, 4, 4, 4, 7]);
}

#[test]
fn cypress_proxies_start_with_the_first_job_that_talks_through_them() {
    let wanted = ["StatefulSet/ms", "StatefulSet/cyp", "Job/yt-master-init-job"];
    assert_eq!(waves_of(&with("cypressProxies: {instanceCount: 1}"), wanted), [2, 3, 3]);
}

#[test]
fn a_job_shares_its_wave_with_the_server_whose_claim_it_logs_to() {
    let claim = "volumeClaimTemplates: [{metadata: {name: logs}, \
                 spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}]";
    for (field, wanted, first) in [
        ("queueAgents", ["Job/yt-queue-agent", "StatefulSet/qa"], 6),
        ("queryTrackers", ["Job/yt-query-tracker", "StatefulSet/qt"], 6),
        ("queryTrackers: {instanceCount: 1}\n  yqlAgents", ["Job/yt-yql-agent", "StatefulSet/yqla"], 4),
    ] {
        let logging_to = |volume: &str| {
            let location = "locations: [{locationType: InitJobLogs, path: /logs}]";
            let mount = "volumeMounts: [{name: logs, mountPath: /logs}]";
            waves_of(&with(&format!("{field}: {{instanceCount: 1, {location}, {mount}, {volume}}}")), wanted)
        };
        assert_eq!(logging_to(claim), [first, first]);
        assert_eq!(logging_to("volumes: [{name: logs, emptyDir: {}}]"), [first, first + 1]);
    }
}

#[test]
fn masters_tablet_nodes_and_what_the_plan_names_wait_to_be_deleted() {
    let waiting = |text: &str| -> Vec<String> {
        render(text)
            .objects()
            .iter()
            .filter(|it| it["spec"]["updateStrategy"]["type"] == "OnDelete")
            .map(title)
            .collect()
    };
    assert_eq!(waiting(CLUSTER), ["StatefulSet/ms", "StatefulSet/tnd"]);
    let plan = "updatePlan: [{component: {type: ExecNode, name: gpu}, strategy: {onDelete: {}}}, \
                {component: {type: TabletNode}, strategy: {rollingUpdate: {}}}]";
    assert_eq!(waiting(&with(plan)), ["StatefulSet/ms", "StatefulSet/end-gpu", "StatefulSet/tnd"]);
}
