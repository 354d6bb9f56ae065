//! `render -` as a post-renderer of Helm 3 and, through the plugin, of Helm 4.

use std::path::Path;

use tempfile::tempdir;

use super::{cases, config_map, shipped, sorted};
use crate::support::{Run, edited, fixture, offprint, program, put, root, run};

fn template(helm: &str, home: &Path, text: &str, arguments: &[&str]) -> Run {
    put(home, "chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}");
    // Helm 4 trims each document before we see it, which would take the last line end off a block of text.
    put(home, "chart/specs.yaml", &text.replace("\n---", "\n# end\n---"));
    put(home, "chart/templates/specs.yaml", "{{ .Files.Get \"specs.yaml\" }}");
    let arguments = arguments.iter().map(|argument| format!("--post-renderer-args={argument}"));
    run(
        program(helm, home).args(["template", "chart", "-n", "olap", "--post-renderer", "offprint"]).args(arguments),
        "",
    )
}

/// Returns a run with a mistake in its chart.
fn gives_what_render_gives(helm: &str, version: &str, home: &Path, first: &[&str]) -> Run {
    assert!(run(program(helm, home).args(["version", "--short"]), "").success().starts_with(version));
    for case in cases() {
        let mut flags = case.flags();
        if !flags.iter().any(|flag| *flag == "-n" || flag.starts_with("--namespace")) {
            flags.push("--namespace=default");
        }
        let templated = template(helm, home, &case.text, &[first, &flags].concat());
        assert_eq!(
            sorted(templated.objects()),
            sorted(case.run(&["render", "-", "--skip=all"]).objects()),
            "{}",
            case.name
        );
    }
    let good = fixture("starrocks/minimal");
    let placed = template(helm, home, &good, &[first, &["--namespace=olap"]].concat());
    assert_eq!(placed.object("StatefulSet/demo-fe")["metadata"]["namespace"], "olap");
    template(helm, home, &edited(&like_kube_starrocks("olap"), "replicas", "replcas"), first)
}

/// The custom resource names its namespace, and the ConfigMap beside it names none.
fn like_kube_starrocks(namespace: &str) -> String {
    let named = format!("\nmetadata:\n  namespace: {namespace}\n");
    edited(&fixture("starrocks/minimal"), "\nmetadata:\n", &named) + &config_map("extra", "a")
}

/// Returns a run of a chart that names no namespace.
fn needs_the_namespace_once(helm: &str, home: &Path, first: &[&str]) -> Run {
    put(home, "once/Chart.yaml", "{apiVersion: v2, name: once, version: 1.0.0}");
    put(home, "once/templates/all.yaml", &like_kube_starrocks("{{ .Release.Namespace }}"));
    let mut command = program(helm, home);
    command.env("HELM_NAMESPACE", "overridden").args(["template", "once", "-n", "olap", "--post-renderer", "offprint"]);
    let placed = run(command.args(first.iter().map(|it| format!("--post-renderer-args={it}"))), "");
    assert_eq!(placed.object("ConfigMap/extra")["metadata"]["namespace"], "olap");
    assert!(placed.objects().iter().all(|object| object["metadata"]["namespace"] == "olap"));
    template(helm, home, &fixture("starrocks/minimal"), first)
}

const NO_NAMESPACE: &str = "StarRocksCluster `demo` has no namespace";

#[test]
#[ignore = "needs Helm 3, as helm3"]
fn helm_3_needs_the_namespace_once() {
    let refused = needs_the_namespace_once("helm3", tempdir().unwrap().path(), &["render", "-", "--skip=all"]);
    assert!(refused.refusal().contains(NO_NAMESPACE), "{}", refused.stderr);
}

#[test]
#[ignore = "needs Helm 4, and util-linux's script"]
fn helm_4_needs_the_namespace_once_and_errors_reach_the_terminal() {
    let home = tempdir().unwrap();
    let home = home.path();
    run(program("helm", home).args(["plugin", "install"]).arg(root().join("deploy/helm/offprint")), "").success();
    needs_the_namespace_once("helm", home, &[]).refusal();
    let command = "helm template chart -n olap --post-renderer offprint";
    let on_terminal = run(program("script", home).args(["--quiet", "--command", command, "/dev/null"]), "");
    assert_eq!(on_terminal.stdout.matches(NO_NAMESPACE).count(), 1, "{}", on_terminal.stdout);
}

#[test]
fn what_helm_pipes_in_never_falls_back_to_default() {
    let piped = |text: &str, flags: &[&str]| {
        offprint(&[&["render", "-"], flags].concat(), format!("# Source: chart/templates/all.yaml\n{text}"))
    };
    let extra = |rendered: Run| rendered.object("ConfigMap/extra")["metadata"]["namespace"].clone();
    let chart = like_kube_starrocks("olap");
    assert_eq!(extra(piped(&chart, &[])), "olap");
    assert_eq!(extra(piped(&chart, &["-n", "default"])), "default");
    assert_eq!(extra(offprint(&["render", "-"], &chart)), "default");

    let in_two_namespaces = format!("{chart}---\n{}", like_kube_starrocks("other").replace("extra", "more"));
    for text in [in_two_namespaces, config_map("extra", "a"), fixture("starrocks/minimal")] {
        assert!(piped(&text, &[]).refusal().contains("has no namespace, and Helm"), "{text}");
    }
}

#[test]
#[ignore = "needs Helm 3, as helm3"]
fn helm_3_gives_the_objects_that_render_gives() {
    let mistaken = gives_what_render_gives("helm3", "v3.", tempdir().unwrap().path(), &["render", "-", "--skip=all"]);
    assert!(mistaken.refusal().contains("did you mean `replicas`?"), "{}", mistaken.stderr);
}

#[test]
#[ignore = "needs Helm 4"]
fn helm_4_gives_the_objects_that_render_gives() {
    let home = tempdir().unwrap();
    run(program("helm", home.path()).args(["plugin", "install"]).arg(root().join("deploy/helm/offprint")), "")
        .success();
    gives_what_render_gives("helm", "v4.", home.path(), &[]).refusal();
}

#[test]
fn the_plugin_has_the_version_of_the_crate() {
    assert_eq!(shipped("deploy/helm/offprint/plugin.yaml")["version"], env!("CARGO_PKG_VERSION"));
}
