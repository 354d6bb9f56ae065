//! `OnDelete` on a real API server, where no container runs.

use serde_json::json;

use super::{CLUSTER, with};
use crate::support::{kubectl, render, root};

const APPLY: [&str; 5] = ["apply", "--server-side", "--force-conflicts", "-f", "-"];

#[test]
#[ignore = "needs kubectl and an API server"]
fn the_page_s_patch_lets_the_operator_s_masters_be_taken_over() {
    const NAMESPACE: &str = "yt-takeover";
    kubectl(&["create", "namespace", NAMESPACE], "").success();
    let ours = render(CLUSTER.replace("namespace: yt", &format!("namespace: {NAMESPACE}"))).object("StatefulSet/ms");
    let mut theirs = ours.clone();
    theirs["spec"]["updateStrategy"] = json!({});
    kubectl(&["create", "-f", "-"], &theirs.to_string()).success();
    assert!(kubectl(&APPLY, &ours.to_string()).refusal().contains("spec.updateStrategy.rollingUpdate"));

    let page = std::fs::read_to_string(root().join("docs/systems/ytsaurus.md")).unwrap();
    let patch = page.split("patch --type merge -p '").nth(1).and_then(|rest| rest.split('\'').next()).unwrap();
    kubectl(&["-n", NAMESPACE, "patch", "--type", "merge", "-p", patch, "statefulset/ms"], "").success();
    kubectl(&APPLY, &ours.to_string()).success();
}

#[test]
#[ignore = "needs kubectl and an API server"]
fn a_group_that_we_created_can_turn_to_on_delete_and_back() {
    const NAMESPACE: &str = "yt-on-delete";
    kubectl(&["create", "namespace", NAMESPACE], "").success();
    let waiting = with("updatePlan: [{component: {type: Discovery}, strategy: {onDelete: {}}}]");
    for text in [CLUSTER, &waiting, CLUSTER] {
        let servers =
            render(text.replace("namespace: yt", &format!("namespace: {NAMESPACE}"))).object("StatefulSet/ds");
        kubectl(&APPLY, &servers.to_string()).success();
    }
}
