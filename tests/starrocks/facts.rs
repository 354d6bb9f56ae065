//! The facts that depend on where the data is, and on what is known.

use serde_json::{Value as Json, json};

use super::cluster;
use crate::diff::{all, report};
use crate::support::{edited, render, stated};

/// The field `key` of each fact of `workload` that has the rule `rule`.
fn facts(input: &str, workload: &str, rule: &str, key: &str) -> Json {
    let set = render(input).object(&format!("StatefulSet/{workload}"));
    let all = stated(&set);
    all["facts"].as_array().unwrap().iter().filter(|fact| fact["rule"] == rule).map(|fact| fact[key].clone()).collect()
}

/// The folders whose data `diff` says a restart of BE loses.
fn ephemeral(input: &str) -> Vec<String> {
    let report = report(input, &edited(input, "be:3.4.2-rc1", "be:3.4.3"));
    let messages = all(&report, "dangers").into_iter().map(|danger| danger["message"].as_str().unwrap());
    messages.map(|message| message.split('`').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn data_is_ephemeral_unless_a_lasting_volume_holds_its_folder() {
    let disk =
        |name: &str, path: &str| format!("storageVolumes: [{{name: {name}, mountPath: {path}, storageSize: 1Gi}}]");
    let default = &["/opt/starrocks/be/storage"][..];
    for (volumes, conf, expected) in [
        (String::new(), "", default),
        (disk("disk", "/opt/starrocks/be/storage"), "", &[]),
        // The default emptyDir is mounted inside the claim, and hides it.
        (disk("disk", "/opt/starrocks/be"), "", default),
        // The name drops the default emptyDir, and the data goes to the container's own disk.
        (disk("be-data", "/data"), "", default),
        (
            disk("be-data", "/data"),
            "storage_root_path = /data/a,medium:ssd; ${STARROCKS_HOME}/b",
            &["/opt/starrocks/be/b"],
        ),
    ] {
        assert_eq!(ephemeral(&cluster(&volumes, "", conf)), expected, "{volumes} {conf}");
    }
}

#[test]
fn fe_is_upgraded_after_be() {
    assert_eq!(facts(&cluster("", "", ""), "c-fe", "version", "after"), json!([["c-be"]]));
}

#[test]
fn be_is_guarded_before_a_restore_leaves_it_out() {
    let snapshot = "configMaps: [{name: conf, mountPath: /opt/starrocks/fe/conf}]";
    let with = |enabled: bool| {
        cluster(snapshot, "run_mode = shared_data", "").replacen(
            "spec:\n",
            &format!("spec:\n  disasterRecovery: {{enabled: {enabled}}}\n"),
            1,
        )
    };
    let (plain, armed) = (render(cluster(snapshot, "run_mode = shared_data", "")), render(with(false)));
    assert_eq!(armed.restarts_since(&plain), [""; 0]);
    let left_out = ["StatefulSet/c-be", "Service/c-be-search", "Service/c-be-service"];
    for title in left_out {
        assert_eq!(
            armed.object(title)["metadata"]["annotations"]["argocd.argoproj.io/sync-options"],
            if title.starts_with("Service") {
                "Prune=false,Delete=false"
            } else {
                "PruneLast=true,Prune=false,Delete=false"
            }
        );
    }
    assert_eq!(facts(&with(true), "c-fe", "keeps", "objects"), json!([left_out]));
}
