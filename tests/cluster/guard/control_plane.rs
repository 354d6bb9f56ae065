//! The guard's command, run as its Job would run it, with its own account. kubectl stands in for Argo CD and Flux.

use serde_json::Value as Json;
use tempfile::tempdir;

use crate::cluster::{Site, eventually};
use crate::diff::{annotated, stream, with};
use crate::support::{Run, fixture, kubectl, offprint, put, starter, systems, without_procedures};

/// How each tool applies.
const CLIENT_SIDE: &[&str] = &[];
const SERVER_SIDE: &[&str] = &["--server-side", "--field-manager=argocd-controller", "--force-conflicts"];

struct Application<'a> {
    site: &'a Site,
    name: &'a str,
    how: &'a [&'a str],
}

impl Application<'_> {
    fn apply(&self, objects: &[Json]) {
        let mut objects = objects.to_vec();
        for object in &mut objects {
            object["metadata"]["annotations"]["argocd.argoproj.io/tracking-id"] = format!("{}:x", self.name).into();
        }
        kubectl(&[&["apply", "-f", "-"], self.how].concat(), &stream(&objects)).success();
    }

    /// Runs the guard, and returns the other objects too.
    fn judge(&self, input: &str) -> (Run, Vec<Json>) {
        let flags = [
            "render",
            "-",
            "-n",
            &self.site.namespace,
            "--image",
            "offprint=a:1",
            "--api-versions",
            "v1,autoscaling/v2",
        ];
        let is_guard = |it: &Json| it["metadata"]["labels"]["offprint.dev/procedure"] == "guard";
        let (mut guard, rest): (Vec<Json>, Vec<Json>) =
            offprint(&flags, input).objects().into_iter().partition(is_guard);
        let job = guard.pop().unwrap();
        self.apply(&guard);
        let pod = &job["spec"]["template"]["spec"];

        let home = tempdir().unwrap();
        put(home.path(), "objects/objects.yaml", guard[3]["data"]["objects.yaml"].as_str().unwrap());
        (self.site.run_as_its_account(pod, home.path()), rest)
    }

    /// Runs the guard, and applies the rest if it passes.
    fn sync(&self, input: &str) -> Run {
        let (run, rest) = self.judge(input);
        if run.status == Some(0) {
            self.site.kubectl(&["delete", "jobs", "--selector=offprint.dev/procedure", "--wait=false"]).success();
            self.apply(&rest);
        }
        run
    }

    fn wait_for_pods(&self) {
        let is_ready = |it: &Json| it["status"]["readyReplicas"] == it["spec"]["replicas"];
        eventually("the pods are ready", || self.site.list("statefulsets,deployments").iter().all(is_ready));
    }
}

#[track_caller]
fn assert_refused(run: &Run, danger: &str) {
    assert_eq!((run.status, run.codes()), (Some(1), vec!["dangerous-change"]), "{}{}", run.stdout, run.stderr);
    assert!(run.stdout.contains(danger), "{}", run.stdout);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn what_was_just_applied_is_no_change_for_any_system() {
    for system in systems() {
        for (how, way) in [(CLIENT_SIDE, "client"), (SERVER_SIDE, "server")] {
            let site = Site::new(&format!("guard-{system}-{way}"));
            let input = starter(&system)
                .lines()
                .filter(|it| !it.contains("node_port"))
                .map(|it| format!("{it}\n"))
                .collect::<String>();
            let application = Application { site: &site, name: "a", how };
            application.sync(&input).success();
            assert_eq!(application.sync(&input).success(), "No change.\n", "{system} {way}");
            kubectl(&["delete", "namespace", &site.namespace, "--wait=false"], "").success();
        }
    }
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_danger_is_refused_until_the_change_that_accepts_it() {
    let password = "    replicas: 3 =>     replicas: 3\n    feEnvVars: [{name: MYSQL_PWD, valueFrom: {secretKeyRef: {name: root, key: a}}}]";
    let old = with(&without_procedures(&fixture("starrocks/minimal")), password)
        + "---\n{apiVersion: v1, kind: Secret, metadata: {name: root}, stringData: {a: one}}";
    let fewer = |count: u32| with(&old, &format!("replicas: 3 => replicas: {count}"));
    let accepting = |count| annotated(&fewer(count), "offprint.dev/allow", "starrocks-fewer-fe");
    for (how, namespace) in [(CLIENT_SIDE, "guard-client"), (SERVER_SIDE, "guard-server")] {
        let site = Site::new(namespace);
        let application = Application { site: &site, name: "a", how };
        application.sync(&old).success();
        application.wait_for_pods();
        assert_refused(&application.sync(&fewer(2)), "it scales down from 3 to 2");
        assert_refused(&application.sync(&with(&old, "a: one => a: other")), "danger[starrocks-root-password]");
        assert_refused(&application.sync(&with(&old, "1Ti => 1Ti, subPath: a")), "danger[starrocks-data-removed]");
        application.sync(&accepting(2)).success();
        application.sync(&accepting(2)).success();
        assert_refused(&application.sync(&accepting(1)), "offprint.dev/allow: starrocks-fewer-fe@");

        // What counts is what runs, and not what was last applied.
        site.kubectl(&["scale", "statefulset/demo-be", "--replicas=4"]).success();
        assert_refused(&application.sync(&accepting(2)), "it scales down from 4 to 3");
    }
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_removed_resource_is_its_own_applications_danger_and_no_others() {
    let (site, one) = (Site::new("guard-two"), fixture("starrocks/minimal"));
    let named = |name: &str| with(&one, &format!("name: demo => name: {name}"));
    let [first, second] = ["first", "second"].map(|name| Application { site: &site, name, how: CLIENT_SIDE });
    first.sync(&format!("{}---\n{}", named("a"), named("b"))).success();
    second.sync(&named("c")).success();
    first.wait_for_pods();
    second.sync(&named("c")).success();
    assert_refused(&first.sync(&named("b")), "StatefulSet/a-be, StatefulSet/a-fe: it holds data, and is removed");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn an_install_that_never_ran_may_be_mended() {
    let site = Site::new("guard-mended");
    let application = Application { site: &site, name: "a", how: SERVER_SIDE };
    let good = fixture("starrocks/minimal");
    application.sync(&with(&good, "be-ubuntu:3.5.7 => be-ubuntu:never-ready")).success();
    eventually("the pods are there", || {
        site.list("pods").iter().filter(|it| it["metadata"]["labels"]["job-name"].is_null()).count() == 6
    });
    application.sync(&good).success();
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn what_a_procedure_will_see_to_is_let_through() {
    let (site, input) = (Site::new("guard-covered"), fixture("starrocks/minimal"));
    let application = Application { site: &site, name: "a", how: SERVER_SIDE };
    application.sync(&input).success();
    application.wait_for_pods();
    application.sync(&with(&input, "replicas: 3 =>> replicas: 2")).success();
    application.judge(&with(&input, "1Ti => 2Ti")).0.success();
}
