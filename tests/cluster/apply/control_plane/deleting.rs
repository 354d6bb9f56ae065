//! `delete` removes a set, and keeps its data.

use super::{failure, joined, specs};
use crate::cluster::Site;
use crate::cluster::proxy::Proxy;
use crate::support::{fixture, run};

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_set_goes_in_reverse_order_and_what_stays_is_listed() {
    let (site, starrocks) = (Site::new("deleting"), fixture("starrocks/minimal"));
    let (proxy, input) = (Proxy::start(&site), joined(&[&starrocks, &specs::arangodb_in("Single")]));
    let delete = |input: &str, flags: &[&str]| {
        run(site.command_through("delete", proxy.kubeconfig()).arg("-").args(flags), input)
    };
    site.apply(&input, &[]).success();
    let precious = site.uids("persistentvolumeclaims,secrets");
    assert!(precious.contains_key("graph-jwt") && precious.contains_key("be-data-demo-be-2"), "{precious:?}");

    assert!(failure(&delete(&starrocks, &[]), &["foreign-object"]).contains("ArangoDeployment/graph"));
    let told = delete(&input, &["--dry-run"]);
    assert!(
        told.status == Some(0) && told.stderr.contains("StatefulSet/demo-fe in deleting: would be pruned"),
        "{told:?}"
    );
    assert_eq!(proxy.writes(), [""; 0]);

    let hold = |finalizers: &str| {
        site.kubectl(&[
            "patch",
            "pod/demo-be-0",
            "--type=merge",
            "-p",
            &format!(r#"{{"metadata": {{"finalizers": {finalizers}}}}}"#),
        ])
        .success();
    };
    hold(r#"["example.com/held"]"#);
    let first = delete(&input, &["--timeout", "3s"]);
    failure(&first, &["not-ready"]);
    failure(&delete(&input, &["--timeout", "1s"]), &["not-ready"]);
    site.get("statefulset/demo-fe");
    hold("null");
    delete(&input, &[]).success();
    let writes = proxy.writes();
    let position = |path: &str| writes.iter().position(|it| it.starts_with("DELETE") && it.contains(path)).unwrap();
    let order = ["statefulsets/demo-be", "statefulsets/demo-fe", "services/demo-fe-search", "configmaps/offprint-test"];
    assert!(order.map(position).is_sorted(), "{writes:#?}");
    assert!(site.list("statefulsets,deployments,pods,services,leases").is_empty());
    assert_eq!(site.uids("persistentvolumeclaims,secrets"), precious);
    for name in precious.keys() {
        assert!(first.stderr.contains(&format!("/{name} in deleting: left in place")), "{name}: {}", first.stderr);
    }

    failure(&delete(&input, &[]), &["no-objects"]);
    site.apply(&input, &[]).success();
    assert_eq!(site.uids("persistentvolumeclaims,secrets"), precious);
}
