//! `render -` as a post-renderer of Helm 3 and, through the plugin, of Helm 4.

use std::path::Path;

use tempfile::tempdir;

use super::{cases, shipped, sorted};
use crate::support::{Run, edited, fixture, program, put, root, run};

fn template(helm: &str, home: &Path, text: &str, arguments: &[&str]) -> Run {
    put(home, "chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}");
    // Helm 4 trims each document before we see it, which would take the last line end off a block of text.
    put(home, "chart/specs.yaml", &text.replace("\n---", "\n# end\n---"));
    put(home, "chart/templates/specs.yaml", "{{ .Files.Get \"specs.yaml\" }}");
    let arguments = arguments.iter().map(|argument| format!("--post-renderer-args={argument}"));
    run(program(helm, home).args(["template", "chart", "--post-renderer", "offprint"]).args(arguments), "")
}

/// Returns a run with a mistake in its chart.
fn gives_what_render_gives(helm: &str, version: &str, home: &Path, first: &[&str]) -> Run {
    assert!(run(program(helm, home).args(["version", "--short"]), "").success().starts_with(version));
    for case in cases() {
        let templated = template(helm, home, &case.text, &[first, &case.flags()].concat());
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
    template(helm, home, &edited(&good, "replicas", "replcas"), first)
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
