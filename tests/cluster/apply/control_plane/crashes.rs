//! `apply` is killed after each of its writes in turn, and run again from there.

use std::collections::HashSet;
use std::hash::Hash;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde_json::Value as Json;

use super::specs::{self, Variant};
use super::{apply_through, database, failure, joined, note};
use crate::cluster::history::History;
use crate::cluster::proxy::{Proxy, Request, Verdict};
use crate::cluster::{Background, Site};
use crate::support::{edited, flags_of, put, run, title};

/// Each run that restarts a member runs the gate anew, and deletes the last one's Job by its UID.
fn identity(write: &Request) -> impl Eq + Hash + use<> {
    (write.method.clone(), write.path.clone(), (!write.path.contains("-gate")).then(|| write.body.clone()))
}

/// Each run gets one write through that no run has made before, and is killed before it hears the
/// answer. Returns how many runs were killed before one finished.
fn through_every_crash(site: &Site, proxy: &Proxy, input: &str) -> usize {
    let home = tempfile::tempdir().unwrap();
    put(home.path(), "input.yaml", input);
    let made = Arc::new(Mutex::new(HashSet::new()));
    let mut precious = site.uids("persistentvolumeclaims,secrets");
    for kills in 0..200 {
        let (written, fatal) = mpsc::channel();
        let (made, mut written) = (made.clone(), Some(written));
        proxy.intercept(move |request| match written.take() {
            None => Verdict::Hang,
            Some(written) if request.is_real_write() && made.lock().unwrap().insert(identity(request)) => {
                Verdict::Swallow(Box::new(move || written.send(()).unwrap()))
            }
            unused => {
                written = unused;
                Verdict::Pass
            }
        });
        let mut command = site.command_through("apply", proxy.kubeconfig());
        let log = std::fs::File::create(home.path().join("log")).unwrap();
        command
            .arg(home.path().join("input.yaml"))
            .args(flags_of(input))
            .args(["--timeout", "2m"])
            .stdout(Stdio::null())
            .stderr(log);
        let mut process = Background(command.spawn().unwrap());
        while fatal.recv_timeout(Duration::from_millis(20)).is_err() {
            let Some(status) = process.0.try_wait().unwrap() else { continue };
            assert!(status.success(), "{}", std::fs::read_to_string(home.path().join("log")).unwrap());
            proxy.intercept(|_| Verdict::Pass);
            proxy.requests();
            apply_through(proxy, site, input, &[]).success();
            assert_eq!(proxy.writes(), [""; 0]);
            let now = site.uids("persistentvolumeclaims,secrets");
            assert!(precious.iter().all(|(name, uid)| now.get(name) == Some(uid)), "{precious:?} {now:?}");
            return kills;
        }
        drop(process);
        site.forget_lease();
        // The first of each name is the one that must last.
        if proxy
            .requests()
            .iter()
            .any(|it| it.is_real_write() && (it.path.contains("secrets") || it.path.contains("claims")))
        {
            precious = site.uids("persistentvolumeclaims,secrets").into_iter().chain(precious).collect();
        }
    }
    panic!("it never finished");
}

/// Elasticsearch's keys would be minted anew in each run, and take seconds.
fn spare_minting(site: &Site) {
    for secret in ["logs", "logs-metrics", "signing-logs"] {
        site.kubectl(&["create", "secret", "generic", secret]).success();
    }
}

/// What a set has, less what differs from one namespace to another.
fn shape(site: &Site) -> Vec<(String, Json)> {
    let all = site.list("statefulsets,deployments,services,configmaps,secrets,persistentvolumeclaims,hpa");
    let shape = |object: &Json| {
        let (spec, annotations) = (&object["spec"], &object["metadata"]["annotations"]);
        let kinds = &annotations["applyset.kubernetes.io/contains-group-kinds"];
        let parts = [&spec["replicas"], &spec["updateStrategy"], &annotations["offprint.dev/rolling"], kinds];
        (title(object), parts.into_iter().cloned().collect())
    };
    all.iter().map(shape).collect()
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn an_install_a_rollout_a_hand_over_and_a_prune_end_as_they_do_undisturbed() {
    let (site, twin) = (Site::new("crashes"), Site::new("crashes-twin"));
    let proxy = Proxy::start(&site);
    let compute = "  starRocksCnSpec:\n    image: example.com/cn:3.5.7\n    requests: {cpu: 1}\n    replicas: 2\n  starRocksBeSpec:";
    let with_compute = |variant| edited(&specs::starrocks(variant), "  starRocksBeSpec:", compute);
    let first = joined(&[&with_compute(Variant::default()), &note("old", "a")]);
    let second = with_compute(Variant { is_retuned: true, is_trimmed: true, ..Variant::default() });
    let second = edited(&second, "replicas: 2", "autoScalingPolicy: {minReplicas: 1, maxReplicas: 4}");

    let objects = twin.apply(&first, &[]).stderr.matches(": created").count();
    // The inventory is written at both ends.
    assert_eq!(through_every_crash(&site, &proxy, &first), objects + 2);
    assert_eq!(shape(&site), shape(&twin));

    let history = History::start(&site);
    twin.apply(&second, &[]).success();
    assert!(through_every_crash(&site, &proxy, &second) >= 15);
    assert_eq!(shape(&site), shape(&twin));
    assert_eq!(history.fewest_ready(&["demo-fe-0", "demo-fe-1", "demo-fe-2"]), 2);
    assert_eq!(site.get("statefulset/demo-cn")["spec"]["replicas"], 2);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn secrets_are_minted_once_and_from_each_other() {
    let site = Site::new("crashes-secrets");
    let proxy = Proxy::start(&site);
    assert!(through_every_crash(&site, &proxy, &specs::arangodb_in("Single")) >= 8);
    let secrets = site.list("secrets");
    let token = |name: &str| site.get(&format!("secret/{name}"))["data"]["token"].clone();
    assert!(token("graph-jwt").is_string() && token("graph-jwt") == token("graph-jwt-folder"));
    let keyfile = secrets.iter().find(|secret| title(secret).ends_with("-tls-keyfile")).unwrap();
    super::secrets::assert_signed(keyfile, &site.get("secret/graph-ca"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn ctrl_c_ends_a_wait_and_says_what_was_done() {
    let (site, home) = (Site::new("crashes-interrupt"), tempfile::tempdir().unwrap());
    put(home.path(), "input.yaml", &database("never-ready", ""));
    let mut command = site.command("apply");
    command.arg(home.path().join("input.yaml")).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut process = Background(command.spawn().unwrap());
    let mut lines = BufReader::new(process.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains(": waiting: ")));
    run(Command::new("sh").args(["-c", &format!("kill -INT {}", process.0.id())]), "").success();
    let rest = Vec::from_iter(lines).join("\n");
    assert!(rest.contains("error[stopped]") && rest.ends_with("Failed: 1 created."), "{rest}");
    assert_eq!(process.0.wait().unwrap().code(), Some(1));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_other_systems_are_installed_and_changed_through_every_crash() {
    type Spec = fn(Variant) -> String;
    let systems: [(_, Spec, _); 4] = [
        ("ytsaurus", specs::ytsaurus, "dnd-"),
        ("dolphinscheduler", specs::dolphinscheduler, "ds-master-"),
        ("elasticsearch", specs::elasticsearch, "logs-dm-"),
        ("arangodb", specs::arangodb, "graph-agent-"),
    ];
    for (name, spec, delicate) in systems {
        let spec = |variant| format!("# flags: --skip all\n{}", spec(variant));
        let site = Site::new(&format!("crashes-{name}"));
        let proxy = Proxy::start(&site);
        if name == "elasticsearch" {
            spare_minting(&site);
        }
        let variant = Variant { is_trimmed: true, ..Variant::default() };
        assert!(through_every_crash(&site, &proxy, &spec(variant)) >= 6, "{name}");
        assert_eq!(site.list("cronjobs").len(), if name == "elasticsearch" { 2 } else { 0 });
        let history = History::start(&site);
        assert!(through_every_crash(&site, &proxy, &spec(Variant { is_retuned: true, ..variant })) >= 1, "{name}");
        assert_eq!(history.fewest_ready(&[delicate]), 2, "{name}");
    }
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_run_that_was_cut_short_vouches_for_no_more_deletion_than_the_cluster_began_with() {
    let site = Site::new("crashes-retention");
    let proxy = Proxy::start(&site);
    spare_minting(&site);
    proxy.fail_writes_to("/cronjobs/");
    let week = specs::elasticsearch(Variant { is_trimmed: true, ..Variant::default() });
    let is_refused = |input: &str| {
        let run = site.apply(input, &[]);
        assert!(failure(&run, &["dangerous-change"]).contains("`elasticsearch-retention`"), "{run:?}");
    };
    let with_audit = |input: &str| edited(input, "mappings: [", "mappings: [{name: audit, policyRef: week}, ");
    failure(&apply_through(&proxy, &site, &week, &[]), &["rejected"]);
    is_refused(&edited(&week, "minAge: 7d", "minAge: 3d"));
    is_refused(&with_audit(&week));

    // A flag accepts a danger for one run only.
    let allow = ["--allow", "elasticsearch-retention"];
    failure(&apply_through(&proxy, &site, &with_audit(&week), &allow), &["rejected"]);
    is_refused(&with_audit(&week));

    let month = edited(&week, "minAge: 7d", "minAge: 30d");
    failure(&apply_through(&proxy, &site, &month, &[]), &["rejected"]);
    is_refused(&week);
    site.apply(&month, &[]).success();
    assert!(site.get("configmap/offprint-test")["data"].is_null());

    failure(&apply_through(&proxy, &site, &with_audit(&month), &allow), &["rejected"]);
    is_refused(&with_audit(&month));
}

/// A workload of the resource `Thing/NAME` that states `rule` under the code `a`, with its claim and its settings.
fn thing(name: &str, allow: &str, rule: &str) -> String {
    let facts = format!(
        r#"{{"format":1,"owner":"Thing/{name}","step":"a","allow":["{allow}"],"facts":[{{"code":"a","rule":"{rule}"}}]}}"#
    );
    let workload = format!(
        "{{apiVersion: apps/v1, kind: Deployment,
          metadata: {{name: {name}, annotations: {{argocd.argoproj.io/sync-wave: '1', offprint.dev/facts: '{facts}'}}}},
          spec: {{selector: {{matchLabels: {{app: {name}}}}}, template: {{metadata: {{labels: {{app: {name}}}}}, spec: {{
            containers: [{{name: a, image: a, envFrom: [{{configMapRef: {{name: {name}}}}}]}}],
            volumes: [{{name: data, persistentVolumeClaim: {{claimName: {name}}}}}]}}}}}}}}"
    );
    let claim = format!(
        "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: {name}}},
          spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}}}"
    );
    joined(&[&workload, &claim, &note(name, "a")])
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_autoscaler_of_a_new_workload_is_no_hand_over() {
    let site = Site::new("crashes-autoscaler");
    let autoscaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
      metadata: {name: worker, annotations: {argocd.argoproj.io/sync-wave: '2'}},
      spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}}}";
    let input = joined(&[&thing("worker", "", "runs-tasks"), autoscaler]);
    assert!(through_every_crash(&site, &Proxy::start(&site), &input) >= 5);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_removal_stays_accepted_and_what_is_left_in_place_stays_whole() {
    let site = Site::new("crashes-successor");
    let guarded = thing("guarded", "", "quorum");
    let guarded = edited(&guarded, "annotations: {", "annotations: {kustomize.toolkit.fluxcd.io/prune: disabled, ");
    site.apply(&joined(&[&thing("old", "a", "holds-data"), &guarded]), &[]).success();
    assert!(through_every_crash(&site, &Proxy::start(&site), &thing("new", "", "holds-data")) >= 9);
    assert_eq!(Vec::from_iter(site.uids("deployments").into_keys()), ["guarded", "new"]);
    assert_eq!(
        Vec::from_iter(site.uids("configmaps").into_keys()),
        ["guarded", "kube-root-ca.crt", "new", "offprint-test"]
    );
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_resource_that_never_ran_may_go_and_one_that_did_is_no_neighbours_to_accept() {
    let site = Site::new("crashes-no-successor");
    let (accepting, running) = (thing("one", "a@always", "holds-data"), thing("three", "", "holds-data"));
    let stuck = edited(&thing("two", "", "holds-data"), "image: a,", "image: never-ready,");
    site.apply(&joined(&[&accepting, &running]), &[]).success();
    assert_eq!(site.apply(&joined(&[&accepting, &running, &stuck]), &["--timeout", "1s"]).status, Some(1));
    site.apply(&joined(&[&accepting, &running]), &[]).success();
    failure(&site.apply(&accepting, &[]), &["dangerous-change"]);
}
