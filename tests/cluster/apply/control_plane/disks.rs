//! `grow-disks` and `unstick`: in `apply`, and as the commands of their Jobs, with the Jobs' accounts.

use serde_json::{Value as Json, json};

use super::specs::{self, Variant};
use super::{failure, pods_with};
use crate::cluster::{Site, eventually};
use crate::diff::{annotated, stream, with};
use crate::procedures::{IMAGE, procedure};
use crate::support::{Run, kubectl, offprint};

/// Returns a cluster whose FE and BE have claims of a class with the site's name, and volumes to bind.
fn cluster_on_class(site: &Site, can_grow: bool) -> String {
    let name = &site.namespace;
    let class = json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
                       "provisioner": "example.com/none", "allowVolumeExpansion": can_grow});
    let volume = |index| {
        json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": format!("{name}-{index}")}, "spec": {
            "storageClassName": name, "capacity": {"storage": "10Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/none"}}})
    };
    kubectl(&["apply", "-f", "-"], &stream(&Vec::from_iter((0..3).map(volume).chain([class])))).success();
    with(
        &specs::starrocks(Variant::default()),
        &format!("storageSize: 10Gi => storageSize: 10Gi, storageClassName: {name}"),
    )
}

/// Those of FE's claims, once they are bound, and of its template.
fn sizes(site: &Site) -> Vec<Json> {
    let claims = || site.list("pvc").into_iter().filter(|it| it["spec"]["storageClassName"] == *site.namespace);
    eventually("the claims are bound", || claims().filter(|it| it["status"]["phase"] == "Bound").count() == 3);
    let template = site.get("statefulset/demo-fe")["spec"]["volumeClaimTemplates"][0].take();
    claims().chain([template]).map(|it| it["spec"]["resources"]["requests"]["storage"].clone()).collect()
}

fn frontends(site: &Site) -> Vec<String> {
    (0..3).map(|ordinal| site.uids("pods")[&format!("demo-fe-{ordinal}")].clone()).collect()
}

/// As a GitOps tool would, less the Jobs. Returns those.
fn sync(site: &Site, input: &str) -> Vec<Json> {
    let (jobs, others) = printed(site, input);
    kubectl(&["apply", "--server-side", "--field-manager=tool", "-f", "-"], &stream(&others)).success();
    jobs
}

fn printed(site: &Site, input: &str) -> (Vec<Json>, Vec<Json>) {
    offprint(&["render", "-", "-n", &site.namespace, IMAGE], input)
        .objects()
        .into_iter()
        .partition(|it| it["kind"] == "Job")
}

fn run_job(site: &Site, jobs: &[Json], name: &str) -> Run {
    let job = jobs.iter().find(|job| procedure(job) == Some(name)).unwrap();
    site.run_as_its_account(&job["spec"]["template"]["spec"], tempfile::tempdir().unwrap().path())
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn apply_grows_the_claims_and_restarts_no_pod() {
    let site = Site::new("grown-by-apply");
    let input = cluster_on_class(&site, true);
    site.apply(&input, &[]).success();
    assert_eq!(sizes(&site), ["10Gi"; 4]);
    let (pods, larger) = (frontends(&site), with(&input, "10Gi => 20Gi"));

    failure(&site.apply(&annotated(&larger, "offprint.dev/skip", "grow-disks"), &[]), &["dangerous-change"]);
    site.apply(&larger, &["--dry-run"]).success();
    assert_eq!(sizes(&site), ["10Gi"; 4]);
    assert!(site.apply(&larger, &[]).success().contains("procedure[grow-disks]"));
    assert_eq!((sizes(&site), frontends(&site)), (vec![json!("20Gi"); 4], pods.clone()));
    assert!(site.apply(&larger, &[]).stderr.ends_with("Done: nothing changed.\n"));

    let history = crate::cluster::history::History::start(&site);
    site.apply(&with(&larger, "20Gi => 30Gi && roll_num = 2 => roll_num = 3"), &[]).success();
    assert!(sizes(&site) == ["30Gi"; 4] && frontends(&site).iter().all(|uid| !pods.contains(uid)));
    assert_eq!(history.fewest_ready(&["demo-fe-0", "demo-fe-1", "demo-fe-2"]), 2);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_class_that_cannot_grow_stops_it_before_anything_changes() {
    let site = Site::new("not-growable");
    let input = cluster_on_class(&site, false);
    site.apply(&input, &[]).success();
    sizes(&site);
    let (before, larger) = (site.uids("statefulsets"), with(&input, "10Gi => 20Gi && roll_num = 2 => roll_num = 3"));
    assert!(failure(&site.apply(&larger, &[]), &["cannot-grow"]).contains("fe-meta-demo-fe-0"));
    assert_eq!(site.get("configmap/fe")["data"]["fe.conf"], "sys_log_roll_num = 2");

    let (jobs, mut rights) = printed(&site, &larger);
    rights.retain(|it| procedure(it) == Some("grow-disks"));
    kubectl(&["apply", "-f", "-"], &stream(&rights)).success();
    failure(&run_job(&site, &jobs, "grow-disks"), &["cannot-grow"]);
    assert_eq!((sizes(&site), site.uids("statefulsets")), (vec![json!("10Gi"); 4], before));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_job_grows_the_disks_so_that_its_tool_can_go_on_as_before() {
    let site = Site::new("grown-by-job");
    let input = with(&cluster_on_class(&site, true), "replicas: 3 => replicas: 3\n    minReadySeconds: 1");
    let jobs = sync(&site, &input);
    sizes(&site);
    eventually("FE runs", || site.get("statefulset/demo-fe")["status"]["readyReplicas"] == 3);
    let (pods, sets) = (frontends(&site), site.uids("statefulsets"));
    run_job(&site, &jobs, "grow-disks").success();
    assert_eq!(site.uids("statefulsets"), sets);

    let larger = with(&input, "10Gi => 20Gi && \n    minReadySeconds: 1 => ");
    for _ in 0..2 {
        run_job(&site, &printed(&site, &larger).0, "grow-disks").success();
    }
    sync(&site, &larger);
    assert_eq!((sizes(&site), frontends(&site)), (vec![json!("20Gi"); 4], pods));
    assert!(site.get("statefulset/demo-fe")["spec"]["minReadySeconds"].is_null(), "the tool has lost its fields");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_job_frees_the_pod_that_a_revert_leaves_stuck_and_no_other() {
    let site = Site::new("unstuck");
    let spec = |is_broken| {
        with(
            &specs::starrocks(Variant { is_broken, ..Variant::default() }),
            "replicas: 3 => replicas: 3\n    podManagementPolicy: OrderedReady",
        )
    };
    let is_ready = || site.get("statefulset/demo-fe")["status"]["readyReplicas"] == 3;
    sync(&site, &spec(false));
    eventually("FE runs", is_ready);
    let pods = frontends(&site);
    let jobs = sync(&site, &spec(true));
    eventually("a pod is stuck", || pods_with(&site, "never-ready") == ["demo-fe-2"]);
    let stuck = frontends(&site);
    run_job(&site, &jobs, "unstick").success();
    assert_eq!(frontends(&site), stuck);

    let jobs = sync(&site, &spec(false));
    assert!(run_job(&site, &jobs, "unstick").stderr.contains("restarting pod `demo-fe-2`"));
    eventually("FE runs again", || pods_with(&site, "never-ready").is_empty() && is_ready());
    assert_eq!(frontends(&site)[..2], pods[..2]);
}
