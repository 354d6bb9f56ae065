//! A forgotten path or flag must not empty a tree in silence.

use crate::support::{Run, binary, fixture, run};

#[test]
fn what_would_make_flux_prune_everything_is_refused_or_warned_of() {
    let home = tempfile::tempdir().unwrap();
    let render = |flags: &[&str], input: &str| -> Run {
        run(binary().current_dir(home.path()).args(["render", "-", "--output-dir", "tree"]).args(flags), input)
    };
    let (flux, spec) = (["--layout", "flux", "--flux-namespace", "team"], fixture("starrocks/minimal"));
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: alone}}";
    for input in [map, map, &spec] {
        assert_eq!(render(&flux, input).success(), "");
    }
    assert_eq!(render(&flux, map).codes(), ["no-resources"]);
    assert_eq!(render(&flux[..2], &spec).codes(), ["flux-rename"]);
    assert_eq!(render(&[], &spec).codes(), ["flux-dropped"]);
}
