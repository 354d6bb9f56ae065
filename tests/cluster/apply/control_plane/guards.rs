//! What `apply` refuses, and that a refusal changes nothing.

use super::specs::{self, Variant};
use super::{apply_through, database, failure, joined, note, unguarded};
use crate::cluster::Site;
use crate::cluster::proxy::{Proxy, Verdict};
use crate::support::{binary, edited, kubectl, run};

fn real_writes(proxy: &Proxy) -> Vec<String> {
    proxy.requests().into_iter().filter(|it| it.is_real_write()).map(|it| it.path).collect()
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_dry_run_and_a_rejected_object_change_nothing() {
    let site = Site::new("guards-dry");
    let proxy = Proxy::start(&site);
    let spec = specs::ytsaurus(Variant::default());
    let dry = apply_through(&proxy, &site, &spec, &["--dry-run"]);
    assert!(dry.success().contains("+ StatefulSet/ms") && dry.stderr.contains("would be minted"), "{dry:?}");

    let bad = "{apiVersion: v1, kind: Service, metadata: {name: bad}, spec: {ports: [{port: 70000}]}}";
    let run = apply_through(&proxy, &site, &joined(&[&spec, bad]), &[]);
    assert!(failure(&run, &["rejected"]).contains("spec.ports[0].port"));
    let misspelt = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvialable: 1}}";
    assert!(failure(&apply_through(&proxy, &site, misspelt, &[]), &["rejected"]).contains("minAvialable"));
    let unknown = "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}}";
    failure(&apply_through(&proxy, &site, &joined(&[&spec, unknown]), &[]), &["not-served"]);
    assert_eq!(real_writes(&proxy), [""; 0]);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_namespace_of_the_input_is_made_but_not_before_its_objects_are_checked() {
    let site = Site::named("guards-own");
    let own = "{apiVersion: v1, kind: Namespace, metadata: {name: guards-own}}";
    let bad = "{apiVersion: v1, kind: Service, metadata: {name: bad}, spec: {ports: [{port: 70000}]}}";
    assert!(
        failure(&site.apply(&joined(&[&note("a", "b"), &note("c", "d")]), &[]), &["rejected"]).contains("not found")
    );
    failure(&site.apply(&joined(&[own, bad]), &[]), &["rejected"]);
    site.apply(&joined(&[own, &note("a", "b")]), &["--dry-run"]).success();
    assert!(site.kubectl(&["get", "namespace", "guards-own"]).stderr.contains("NotFound"));

    let odd =
        r#"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {text: "\x7f \x85 \u2028 \U0001F600 /"}}"#;
    site.apply(&joined(&[own, odd]), &[]).success();
    assert_eq!(site.get("configmap/a")["data"]["text"], "\u{7f} \u{85} \u{2028} \u{1F600} /");
    assert!(site.apply(odd, &[]).stderr.contains("Namespace/guards-own: left in place"));
    assert_eq!(site.get("namespace/guards-own")["status"]["phase"], "Active");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_danger_is_refused_until_the_flag_or_the_annotation_accepts_it() {
    let site = Site::new("guards-danger");
    let proxy = Proxy::start(&site);
    let spec = unguarded(&specs::starrocks(Variant { is_trimmed: true, ..Variant::default() }));
    let with_backends = |count: u32| edited(&spec, "replicas: 1", &format!("replicas: {count}"));
    site.apply(&with_backends(3), &[]).success();

    let run = apply_through(&proxy, &site, &with_backends(2), &[]);
    let code = run.stdout.split("danger[").nth(1).unwrap().split(']').next().unwrap();
    assert!(failure(&run, &["dangerous-change"]).contains(&format!("--allow {code}")));
    assert_eq!(proxy.writes(), [""; 0]);
    failure(&site.apply(&with_backends(2), &["--allow", "data-removed"]), &["dangerous-change"]);
    assert!(site.apply(&with_backends(2), &["--allow", code]).success().contains(&format!("accepted[{code}]")));
    let accepting = format!("{{name: demo, annotations: {{offprint.dev/allow: {code}}}}}");
    site.apply(&edited(&with_backends(1), "{name: demo}", &accepting), &[]).success();
    assert_eq!(site.get("statefulset/demo-be")["status"]["replicas"], 1);
    assert_eq!(site.uids("persistentvolumeclaims").len(), 6);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn what_belongs_to_another_is_refused() {
    let site = Site::new("guards-foreign");
    let as_set = |name: &str, input: &str, flags: &[&str]| {
        let mut command = binary();
        command.args(["apply", "-", "-n", &site.namespace, "--name", name, "--kubeconfig"]);
        run(command.arg(crate::cluster::kubeconfig()).args(flags), input)
    };
    let force = ["--force-conflicts"];
    as_set("other", &note("theirs", "a"), &[]).success();
    assert!(failure(&site.apply(&note("theirs", "b"), &force), &["foreign-object"]).contains("another set"));

    let owner =
        format!("{{apiVersion: v1, kind: ConfigMap, name: theirs, uid: {}}}", site.uids("configmaps")["theirs"]);
    let create = |metadata: &str| {
        let object = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{{metadata}}}");
        kubectl(&["-n", &site.namespace, "create", "-f", "-"], &object).success().to_owned()
    };
    create(&format!("name: owned, ownerReferences: [{owner}]"));
    assert!(failure(&site.apply(&note("owned", "b"), &force), &["foreign-object"]).contains("offprint adopt"));
    create("name: offprint-taken");
    assert!(failure(&as_set("taken", &note("new", "b"), &force), &["foreign-object"]).contains("not an ApplySet"));

    create("name: charted, annotations: {meta.helm.sh/release-name: a}");
    assert!(failure(&site.apply(&note("charted", "b"), &[]), &["foreign-object"]).contains("Helm"));
    site.apply(&note("charted", "b"), &force).success();
    assert_eq!(site.get("configmap/theirs")["data"]["text"], "a");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_short_outage_is_survived_and_a_long_one_is_told() {
    let site = Site::new("guards-outage");
    let proxy = Proxy::start(&site);
    let mut failed = std::collections::HashSet::new();
    proxy.intercept(move |request| match failed.insert((request.path.clone(), request.body.clone())) {
        true => Verdict::Answer(if request.method == "GET" { 429 } else { 503 }, "later".to_owned()),
        false => Verdict::Pass,
    });
    apply_through(&proxy, &site, &database("db:1", ""), &[]).success();
    proxy.intercept(|_| Verdict::Answer(503, "later".to_owned()));
    failure(&apply_through(&proxy, &site, &database("db:2", ""), &[]), &["unreachable"]);
}
