//! Waves, and who replaces a pod.

use super::{CLUSTER, DELIVERED_LOG, TIMBERTRUCK, UPLOADER, gpu_nodes_with, masters_with, with};
use crate::support::{render, title};

/// The waves of the masters, their Job, a proxy, the bundles' Job, the archive's and the patch's.
fn waves(text: &str) -> [i32; 6] {
    let objects = render(text).objects();
    let wanted = [
        "StatefulSet/ms",
        "Job/yt-master-init-job",
        "StatefulSet/hp",
        "Job/yt-tablet-node-init-job",
        "Job/yt-scheduler-init-job-op-archive",
        "Job/yt-client-init-job",
    ];
    wanted.map(|start| {
        let object = objects.iter().find(|object| title(object).starts_with(start)).expect(start);
        object["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"].as_str().unwrap().parse().unwrap()
    })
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
