//! An adoption that is killed after every single write, and so passes through each state in between.

use std::process::Stdio;
use std::sync::mpsc;

use serde_json::json;

use super::{assert_has, refused};
use crate::cluster::adopt::stand_in::{Operated, Recording, with_input};
use crate::cluster::proxy::{Proxy, Request, Verdict};
use crate::cluster::{Background, eventually};
use crate::support::run;

/// The writes that were carried out, one by each run but the last.
fn adopt_by_crashing(cluster: &Operated, flags: &[&str]) -> Vec<Request> {
    let (proxy, mut writes) = (Proxy::start(&cluster.site), Vec::<Request>::new());
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, cluster.text()).unwrap();
    loop {
        let (sender, written) = mpsc::channel();
        let (mut sender, made) = (Some(sender), writes.clone());
        proxy.intercept(move |request| {
            // An owner is deleted again for as long as it is there, to be sure that it is with `orphan`.
            if !request.is_real_write() || made.contains(request) {
                return Verdict::Pass;
            }
            let (Some(sender), request) = (sender.take(), request.clone()) else { return Verdict::Hang };
            Verdict::Swallow(Box::new(move || sender.send(request).unwrap()))
        });
        let errors = tempfile::NamedTempFile::new().unwrap();
        let mut command = cluster.site.command_through("adopt", proxy.kubeconfig());
        with_input(&mut command).args(flags).stdin(input.reopen().unwrap());
        let mut adopt = Background(command.stdout(Stdio::null()).stderr(errors.reopen().unwrap()).spawn().unwrap());
        let mut write = None;
        eventually("it writes or ends", || {
            write = written.try_recv().ok();
            write.is_some() || adopt.0.try_wait().unwrap().is_some()
        });
        let Some(write) = write else {
            assert!(adopt.0.wait().unwrap().success(), "{}", std::fs::read_to_string(&errors).unwrap());
            return writes;
        };
        drop(adopt);
        cluster.site.forget_lease();
        writes.push(write);
        assert!(writes.len() < 60, "it gets no further than {:?}", writes.last());
    }
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn a_member_with_owners_in_between_finalizers_and_a_bare_pod_is_adopted_all_the_same() {
    let cluster = Recording::of("arangodb/single-server").hurried().start("adopt-crashes");
    let before = cluster.lasting();
    let writes = adopt_by_crashing(&cluster, &["--allow", "arangodb-empty-password"]);
    cluster.assert_adopted(&before);

    let deletions: Vec<&Request> = writes.iter().filter(|write| write.method == "DELETE").collect();
    let kinds: Vec<&str> = deletions.iter().filter_map(|write| write.path.rsplit('/').nth(1)).collect();
    assert_eq!(kinds, ["arangomembers", "arangodeployments", "pods"]);
    assert!(deletions[..2].iter().all(|write| write.body.contains("Orphan")));
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn a_deletion_that_a_person_began_takes_nothing_with_it() {
    // With `background`, only the operator's finalizer still stands between the garbage collector and the claim.
    for cascade in ["background", "orphan"] {
        let cluster = Recording::of("arangodb/single-server").hurried().start(&format!("adopt-after-{cascade}"));
        let before = cluster.lasting();
        cluster
            .site
            .kubectl(&["delete", "arangodeployments", "--all", "--wait=false", &format!("--cascade={cascade}")])
            .success();
        if cascade == "orphan" {
            eventually("the member is an orphan", || {
                cluster.site.list("arangomembers")[0]["metadata"]["ownerReferences"].is_null()
            });
        }
        cluster.adopt(&["--allow", "arangodb-empty-password"]).success();
        cluster.assert_adopted(&before);
    }
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn the_operators_rules_to_delete_logs_are_no_new_ones_to_a_second_run() {
    let mut recording = Recording::of("elasticsearch/index-management").hurried();
    let secret = |name| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}});
    recording.objects.retain(|object| object["kind"] != "Secret");
    recording.objects.extend([secret("es"), secret("es-metrics")]);
    for node in recording.objects.iter_mut().filter(|it| it["kind"] == "Deployment") {
        node["spec"]["paused"] = json!(false);
    }
    let mut cluster = recording.start("adopt-retention");
    let (before, proxy) = (cluster.lasting(), Proxy::start(&cluster.site));
    let allow = ["--allow", "elasticsearch-ephemeral-data,elasticsearch-master-restart"];
    proxy.fail_writes_to("/cronjobs/");
    let mut command = cluster.site.command_through("adopt", proxy.kubeconfig());
    refused(&run(with_input(&mut command).args(allow), cluster.text()), &["rejected"]);

    let good = cluster.input.clone();
    cluster.input[0]["spec"]["indexManagement"]["mappings"][4]["policyRef"] = json!("seconds");
    assert_has(refused(&cluster.adopt(&allow), &["dangerous-change"]), &["`elasticsearch-retention`"]);
    cluster.input = good;
    cluster.adopt(&allow).success();
    cluster.assert_adopted(&before);
}
