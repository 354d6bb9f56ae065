//! Checks which container is blamed, and in which words.

use serde_json::{Value, json};

use super::*;
use crate::formats::yaml::encode;

const NOW: &str = "2026-01-01T12:00:00Z";

fn at(time: &str) -> String {
    format!("2026-01-01T{time}Z")
}

fn parse(object: Value) -> ApiObject {
    ApiObject::parse(encode(&object)).unwrap()
}

fn pod(name: &str, metadata: Value, spec: Value, status: Value) -> Pod {
    let mut object = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status});
    object["metadata"]["name"] = name.into();
    Pod::of(parse(object))
}

/// A pod with the init container `setup`, the sidecar `agent`, and the containers `db` and `proxy`.
fn db(phase: &str, inits: &[Value], containers: &[Value]) -> Pod {
    let probe = json!({"exec": {"command": ["check"]}});
    let spec = json!({
        "initContainers": [{"name": "setup"}, {"name": "agent", "restartPolicy": "Always", "startupProbe": probe}],
        "containers": [{"name": "db", "readinessProbe": probe}, {"name": "proxy", "readinessProbe": probe}],
        "restartPolicy": if phase == "Failed" { "Never" } else { "Always" },
    });
    let status = json!({"phase": phase, "initContainerStatuses": inits, "containerStatuses": containers});
    pod("db-0", json!({}), spec, status)
}

fn waiting(name: &str, reason: &str, message: &str) -> Value {
    json!({"name": name, "state": {"waiting": {"reason": reason, "message": message}}})
}

fn running(name: &str, is_ready: bool, since: &str) -> Value {
    json!({"name": name, "ready": is_ready, "state": {"running": {"startedAt": at(since)}}})
}

/// A run of two seconds.
fn end(code: i32, reason: &str) -> Value {
    let (from, to) = (at("11:50:00"), at("11:50:02"));
    let message = "hunter2: permission denied";
    json!({"terminated": {"exitCode": code, "reason": reason, "message": message, "startedAt": from, "finishedAt": to}})
}

fn exited(name: &str, code: i32, reason: &str) -> Value {
    json!({"name": name, "state": end(code, reason)})
}

fn restarted(mut status: Value, count: i32, last: Value) -> Value {
    (status["restartCount"], status["lastState"]) = (count.into(), last);
    status
}

fn event(time: &str, container: &str, reason: &str, message: &str) -> Event {
    let about = json!({"fieldPath": format!("spec.containers{{{container}}}")});
    let event = json!({"involvedObject": about, "reason": reason, "message": message, "lastTimestamp": at(time)});
    serde_json::from_value(event).unwrap()
}

fn with_evidence<T>(events: &[Event], claims: &[ApiObject], judge: impl Fn(&Evidence<'_>) -> T) -> T {
    judge(&Evidence { events, claims, redactor: &Redactor::of(&["s3cret".to_owned()]), now: NOW.parse().unwrap() })
}

/// The words after the pod's name and phase.
#[track_caller]
fn why(pod: &Pod, events: &[Event]) -> String {
    let fault = with_evidence(events, &[], |evidence| pod::fault(pod, evidence)).unwrap();
    fault.text.strip_prefix(&format!("pod `db-0` is {}: ", pod.phase())).unwrap().to_owned()
}

#[test]
fn a_container_that_cannot_start_is_blamed_before_those_that_need_it() {
    let proxy = || waiting("proxy", "CreateContainerConfigError", "image will run as root");
    let expected = "container `proxy` is in CreateContainerConfigError: image will run as root";
    for other in [running("db", false, "11:59:00"), exited("db", 1, "Error"), waiting("db", "ContainerCreating", "")] {
        assert_eq!(why(&db("Pending", &[], &[other, proxy()]), &[]), expected);
    }
    // An earlier run does not hide why the next cannot start.
    assert_eq!(why(&db("Running", &[], &[restarted(proxy(), 1, end(0, "Completed"))]), &[]), expected);
}

#[test]
fn containers_that_wait_for_an_init_container_or_a_sidecar_are_not_blamed() {
    let behind = |name| waiting(name, "PodInitializing", "");
    let blamed = |inits: &[Value]| why(&db("Pending", inits, &[behind("db")]), &[]);
    assert_eq!(blamed(&[exited("setup", 2, "Error"), behind("agent")]), "init container `setup` exited with 2 (Error)");
    assert_eq!(blamed(&[running("setup", false, "11:00:00")]), "init container `setup` has not finished");
    let done = || exited("setup", 0, "Completed");
    assert_eq!(
        blamed(&[done(), running("agent", false, "11:59:00")]),
        "container `agent` has not passed its startup probe"
    );
    assert_eq!(blamed(&[done(), exited("agent", 0, "Completed")]), "container `agent` exited with 0 (Completed)");
    assert_eq!(blamed(&[behind("setup"), behind("agent")]), "no container has started");
}

#[test]
fn a_crash_loop_reads_the_same_wherever_it_is_caught() {
    for state in [
        waiting("proxy", "CrashLoopBackOff", "back-off 40s"),
        exited("proxy", 137, "OOMKilled"),
        running("proxy", false, "11:59:59"),
        running("proxy", true, "11:59:59"),
    ] {
        let containers = [running("db", false, "11:00:00"), restarted(state, 3, end(137, "OOMKilled"))];
        assert_eq!(
            why(&db("Running", &[], &containers), &[]),
            "container `proxy` is in CrashLoopBackOff, and last exited with 137 (OOMKilled)"
        );
    }
}

#[test]
fn a_crash_that_is_over_is_not_a_loop() {
    let blamed = |is_ready, since| {
        let proxy = restarted(running("proxy", is_ready, since), 3, end(1, "Error"));
        why(&db("Running", &[], &[running("db", false, "11:00:00"), proxy]), &[])
    };
    let unready = |name| format!("container `{name}` has not passed its readiness probe");
    assert_eq!(blamed(true, "11:59:00"), unready("db"));
    assert_eq!(blamed(false, "11:59:00"), unready("proxy") + ", and last exited with 1 (Error)");
    assert_eq!(blamed(false, "11:00:00"), format!("{}; {}", unready("db"), unready("proxy")));
}

#[test]
fn a_jobs_pod_blames_neither_a_container_that_finished_nor_a_sidecar_that_was_stopped() {
    let containers = [exited("db", 0, "Completed"), exited("proxy", 7, "Error")];
    let pod = db("Failed", &[exited("agent", 143, "Error")], &containers);
    assert_eq!(why(&pod, &[]), "container `proxy` exited with 7 (Error)");
    let cause = json!(with_evidence(&[], &[], |evidence| pod::fault(&pod, evidence)));
    assert_eq!(cause, json!({"pod": "db-0", "container": "proxy", "reason": "Error", "exitCode": 7}));
}

#[test]
fn no_output_of_a_program_a_probe_or_a_hook_is_shown() {
    let blamed = |status: Value, events: &[Event]| why(&db("Running", &[], &[status]), events);
    assert_eq!(
        blamed(exited("db", 128, "StartError"), &[]),
        "container `db` exited with 128 (StartError: permission denied)"
    );
    assert_eq!(blamed(waiting("db", "PostStartHookError", "hunter2"), &[]), "container `db` is in PostStartHookError");
    for (output, shown) in [
        ("mysql -phunter2", ""),
        ("HTTP probe failed with statuscode: 503 hunter2", " (HTTP 503)"),
        ("Get \"http://db/?key=hunter2\": connection refused", " (connection refused)"),
    ] {
        let events = [event("11:59:30", "db", "Unhealthy", &format!("Readiness probe failed: {output}"))];
        let expected = format!("container `db` has not passed its readiness probe{shown}");
        assert_eq!(blamed(running("db", false, "11:59:00"), &events), expected);
    }
}

#[test]
fn a_liveness_probe_is_named_only_for_the_run_that_it_ended() {
    let pod = db("Running", &[], &[exited("db", 137, "Error")]);
    let kill = |time| [event(time, "db", "Killing", "Container db failed liveness probe, will be restarted")];
    let plain = "container `db` exited with 137 (Error)";
    assert_eq!(why(&pod, &kill("11:50:01")), format!("{plain} after it failed its liveness probe"));
    assert_eq!(why(&pod, &kill("11:40:00")), plain);
}

#[test]
fn a_failed_pull_keeps_its_cause_while_the_kubelet_backs_off() {
    let blamed = |message, events| why(&db("Pending", &[], &[waiting("db", "ImagePullBackOff", message)]), events);
    let lead = "container `db` is in ImagePullBackOff: ";
    assert_eq!(blamed("Back-off pulling image: ErrImagePull: not found", &[]), format!("{lead}not found"));
    let events = [event("11:59:00", "db", "Failed", "Failed to pull: 401"), event("11:59:01", "db", "Failed", "Error")];
    assert_eq!(blamed("Back-off pulling image", &events), format!("{lead}Failed to pull: 401"));
}

#[test]
fn a_failed_mount_counts_until_the_kubelet_gets_further() {
    let pod = db("Pending", &[], &[waiting("db", "ContainerCreating", "")]);
    let mount = || event("11:59:00", "", "FailedMount", "cannot log in with s3cret");
    assert_eq!(why(&pod, &[mount()]), "FailedMount: cannot log in with (hidden)");
    let events = [event("11:59:00", "db", "Pulling", ""), mount()];
    assert_eq!(why(&pod, &events), "container `db` is still pulling its image");
}

#[test]
fn a_claim_is_blamed_only_if_it_is_what_the_scheduler_waits_for() {
    let claims = [parse(json!({"metadata": {"name": "data"}}))];
    let blamed = |message: &str, events: &[Event]| {
        let verdict = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message});
        let pod = pod("db-0", json!({}), json!({}), json!({"phase": "Pending", "conditions": [verdict]}));
        with_evidence(events, &claims, |evidence| pod::fault(&pod, evidence)).unwrap().text
    };
    assert_eq!(
        blamed("Insufficient cpu. preemption: no", &[]),
        "pod `db-0` is Pending: Unschedulable: Insufficient cpu."
    );
    assert_eq!(
        blamed("pod has unbound claims", &[event("11:59:00", "", "ProvisioningFailed", "no class")]),
        "pod `db-0` is Pending: claim `data` is not bound: ProvisioningFailed: no class"
    );
}

#[test]
fn a_refusal_counts_until_a_pod_is_created_and_quotes_no_structure() {
    let refused = |events: &[Event]| with_evidence(events, &[], |it| refusal(&parse(json!({})), it)).map(|it| it.text);
    let failed = || event("11:59:00", "", "FailedCreate", r#"s3cret: Invalid value: {"a":{"b":"hunter2"}}: too long"#);
    let created = |time| event(time, "", "SuccessfulCreate", "");
    let expected = "FailedCreate: (hidden): Invalid value: {...}: too long";
    assert_eq!(refused(&[failed(), created("11:59:00")]).unwrap(), expected);
    assert_eq!(refused(&[failed(), created("11:59:01")]), None);
}

#[test]
fn the_worst_pod_of_the_latest_template_is_blamed_and_never_an_evicted_one() {
    let member = |name: &str, hash: &str, created: &str, phase: &str, container: Value| {
        let metadata = json!({"labels": {"pod-template-hash": hash}, "creationTimestamp": at(created)});
        pod(name, metadata, json!({}), json!({"phase": phase, "containerStatuses": [container]}))
    };
    let pods = [
        member("evicted", "new", "11:30:00", "Failed", exited("db", 137, "Error")),
        member("old", "old", "11:00:00", "Pending", waiting("db", "ErrImagePull", "")),
        member("crashes", "new", "11:40:00", "Running", exited("db", 1, "Error")),
        member("waits", "new", "11:50:00", "Running", running("db", false, "11:50:00")),
    ];
    let faults = pods.iter().map(|pod| (pod, with_evidence(&[], &[], |it| pod::fault(pod, it)).unwrap()));
    let order = ranked(&Id::new("apps", "Deployment", "olap", "db"), &pods, faults);
    assert_eq!(
        Vec::from_iter(order.iter().map(|(pod, _)| pod.id.name.as_str())),
        ["crashes", "waits", "old", "evicted"]
    );
}

#[test]
fn a_drain_tells_its_reason_and_the_password_s_job_does_not() {
    let told = |name: &str| {
        let spec = json!({"containers": [{"name": name}], "restartPolicy": "Never"});
        let end = json!({"exitCode": 1, "reason": "Error", "message": "waiting\nerror: the disks are full\n"});
        let status = json!({"phase": "Failed", "containerStatuses": [{"name": name, "state": {"terminated": end}}]});
        why(&pod("db-0", json!({"labels": {"offprint.dev/procedure": name}}), spec, status), &[])
    };
    assert!(told("drain").contains("exited with 1 (Error): the disks are full"), "{}", told("drain"));
    assert!(!told("password").contains("disks"));
}
