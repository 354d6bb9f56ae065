//! A restore is written in a hurry, so it must neither be refused for nothing nor be skipped.

use super::cluster;
use crate::support::{edited, render};

fn restoring() -> String {
    let snapshot = "configMaps: [{name: conf, mountPath: /opt/starrocks/fe/conf}]";
    edited(&cluster(snapshot, "run_mode = shared_data", ""), "spec:\n", "spec:\n  disasterRecovery: {enabled: true}\n")
}

#[test]
fn a_patch_may_name_what_the_restore_leaves_out() {
    let with_patch = |target: &str| {
        let patches = format!("'[{{target: {target}, patch: {{spec: {{minReadySeconds: 5}}}}}}]'");
        render(edited(
            &restoring(),
            "{name: c}",
            &format!("{{name: c, annotations: {{offprint.dev/patches: {patches}}}}}"),
        ))
    };
    assert_eq!(with_patch("StatefulSet/*-be").success(), render(restoring()).success());
    assert!(with_patch("StatefulSet/c-cn").refusal().contains("unmatched-patch"));
}

#[test]
fn a_restore_is_refused_when_fe_conf_cannot_be_read() {
    let input = restoring();
    for unreadable in [input.split("---").next().unwrap(), &format!("{input}sops: {{version: 3.9.0}}\n")] {
        assert!(render(unreadable).refusal().contains("error[missing-reference]: a restore"));
    }
}
