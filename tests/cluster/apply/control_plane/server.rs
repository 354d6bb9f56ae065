//! What the server says and does besides answering: warnings, defaults, silence and clean-ups.

use std::time::{Duration, Instant};

use super::{apply_through, database, failure, joined, note, specs};
use crate::cluster::proxy::{Proxy, Verdict};
use crate::cluster::{Site, eventually};
use crate::support::{edited, fixture};

fn job(image: &str, more: &str) -> String {
    format!(
        "{{apiVersion: batch/v1, kind: Job, metadata: {{name: once}}, spec: {{{more}
          template: {{spec: {{restartPolicy: Never, containers: [{{name: a, image: {image}}}]}}}}}}}}"
    )
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_job_that_its_ttl_deletes_at_once_is_known_to_have_failed_or_succeeded() {
    let site = Site::new("server-ttl");
    let failing = job("never-ready", "ttlSecondsAfterFinished: 0, activeDeadlineSeconds: 1,");
    assert!(failure(&site.apply(&failing, &[]), &["not-ready"]).contains("DeadlineExceeded"));
    eventually("the TTL deletes it", || site.list("jobs").is_empty());
    site.apply(&job("a", "ttlSecondsAfterFinished: 0,"), &[]).success();
    eventually("the TTL deletes it", || site.list("jobs").is_empty());
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_server_has_the_last_word_on_what_is_immutable() {
    let site = Site::new("server-defaults");
    site.apply(&job("a", "completionMode: NonIndexed,"), &[]).success();
    site.apply(&job("a", ""), &[]).success();
    assert!(failure(&site.apply(&job("b", ""), &[]), &["dangerous-change"]).contains("immutable-field"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn pod_security_warns_or_refuses_before_anything_is_written() {
    let site = Site::new("server-pod-security");
    let label = |label: &str| {
        site.kubectl(&["label", "namespace", &site.namespace, &format!("pod-security.kubernetes.io/{label}")])
            .success();
    };
    let input = super::unguarded(&fixture("starrocks/minimal"));
    label("enforce=restricted");
    for flags in [&["--dry-run"][..], &[]] {
        let run = site.apply(&input, flags);
        assert!(failure(&run, &["rejected", "rejected"]).contains("would refuse the pods of StatefulSet/demo-fe"));
    }
    assert!(site.list("statefulsets,services,leases").is_empty());

    label("enforce-");
    label("warn=restricted");
    for flags in [&["--dry-run"][..], &[]] {
        let run = site.apply(&input, flags);
        let told =
            "warning: StatefulSet/demo-fe in server-pod-security: would violate PodSecurity \"restricted:latest\"";
        assert_eq!((run.status, run.stderr.matches(told).count()), (Some(0), 1), "{}", run.stderr);
    }
}

#[test]
#[ignore = "needs a control plane"]
fn a_request_comes_again_no_sooner_than_the_server_asks() {
    let site = Site::new("server-busy");
    let (proxy, mut refused_at, mut count) = (Proxy::start(&site), None::<Instant>, 0);
    proxy.intercept(move |request| match refused_at.take_if(|_| request.is_real_write()) {
        Some(time) if time.elapsed() < Duration::from_secs(1) => Verdict::Answer(400, "too soon".into()),
        _ if request.is_real_write() && count < 5 => {
            (refused_at, count) = (Some(Instant::now()), count + 1);
            Verdict::Raw(
                "HTTP/1.1 429 No\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 4\r\n\r\nbusy".into(),
            )
        }
        _ => Verdict::Pass,
    });
    apply_through(&proxy, &site, &note("a", ""), &[]).success();
}

#[test]
#[ignore = "needs a control plane"]
fn a_request_that_gets_no_answer_is_tried_again_within_the_timeout() {
    let site = Site::new("server-silent");
    let proxy = Proxy::start(&site);
    let mut first = Some(Verdict::Hang);
    proxy.intercept(move |_| first.take().unwrap_or(Verdict::Pass));
    apply_through(&proxy, &site, &note("a", ""), &["--timeout", "15s"]).success();
    proxy.intercept(|_| Verdict::Hang);
    proxy.requests();
    let run = apply_through(&proxy, &site, &note("a", ""), &["--timeout", "15s"]);
    assert!(failure(&run, &["unreachable"]).contains("no answer in 5 seconds"));
    assert_eq!(proxy.requests().len(), 3);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_claim_that_is_being_deleted_stops_its_own_cluster_and_no_other() {
    let site = Site::new("server-claim");
    let old = joined(&[&specs::arangodb_in("Single"), &database("db:1", "")]);
    site.apply(&old, &[]).success();
    let claim = site.uids("persistentvolumeclaims").into_keys().find(|name| name.starts_with("graph")).unwrap();
    site.kubectl(&["delete", "persistentvolumeclaim", &claim, "--wait=false"]).success();
    let member = || site.list("deployments")[0]["metadata"]["generation"].take();
    let before = member();
    let new =
        edited(&edited(&old, "replicas: 3", "replicas: 4"), "example.com/arangodb", "mirror.example.com/arangodb");
    assert!(failure(&site.apply(&new, &[]), &["being-deleted"]).contains(&claim));
    assert_eq!((site.get("statefulset/db")["status"]["readyReplicas"].as_i64(), member()), (Some(4), before));
}
