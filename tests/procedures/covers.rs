//! When `diff` takes a procedure's word for a change, and when the danger stays.

use super::{IMAGE, said};
use crate::diff::{annotated, dangers, patched, stream, with};
use crate::support::{fixture, offprint, render, title};

const BACKENDS: &str = "be-ubuntu:3.5.7\n    replicas: ";

fn with_backends(count: u32) -> String {
    with(&fixture("starrocks/minimal"), &format!("{BACKENDS}3 => {BACKENDS}{count}"))
}

#[test]
fn fewer_members_are_no_danger_and_the_drain_names_them() {
    let by_patch = patched(&with_backends(5), "StatefulSet/demo-be", "{spec: {replicas: 3}}");
    for new in [with_backends(3), by_patch] {
        assert_eq!(dangers(&with_backends(5), &new), "");
        let lines = said(&with_backends(5), &new, "drain");
        assert!(matches!(&lines[..], [line] if line.contains("`demo-be-3, demo-be-4`")), "{lines:?}");
    }
    assert!(said(&with_backends(9), &with_backends(3), "drain")[0].contains("`demo-be-3 to demo-be-8`"));
}

#[test]
fn the_danger_stays_unless_the_drain_is_on_both_sides_and_knows_the_count() {
    let (old, new) = (with_backends(5), with_backends(3));
    let skipping = |input: &str| annotated(input, "offprint.dev/skip", "drain");
    let mut rescaled = render(&old).objects();
    rescaled.iter_mut().find(|it| title(it) == "StatefulSet/demo-be").unwrap()["spec"]["replicas"] = 3.into();
    for (old, new, why) in [
        (old.clone(), skipping(&new), "it is skipped"),
        (skipping(&old), new.clone(), "it is not live yet"),
        (annotated(&old, "offprint.dev/suspend", "true"), new.clone(), "the members do not run"),
        (old.clone(), patched(&new, "Job/demo-drain", "{$patch: delete}"), "a patch has deleted it"),
        (old.clone(), stream(&rescaled), "a later pass has set the count"),
        (old.clone(), with_backends(0), "no member stays to take the data"),
    ] {
        assert_eq!((dangers(&old, &new).as_str(), said(&old, &new, "drain")), ("starrocks-fewer-be", vec![]), "{why}");
    }
}

#[test]
fn a_larger_disk_is_no_danger_where_a_job_grows_it() {
    let (old, new) = (fixture("starrocks/minimal"), with(&fixture("starrocks/minimal"), "1Ti => 2Ti"));
    let printed = |input: &str| offprint(&["render", "-", IMAGE], input).success().to_owned();
    assert_eq!(dangers(&old, &printed(&new)), "");
    assert_eq!(
        said(&old, &printed(&new), "grow-disks"),
        ["grows the claims `be-data` to 2Ti, and recreates the StatefulSet while its pods keep running"]
    );
    let also_reclassed = with(&new, "2Ti => 2Ti, storageClassName: fast");
    let resized_later = with(&printed(&new), "storage: 2Ti =>> storage: 3Ti");
    for new in [
        new.clone(),
        printed(&annotated(&new, "offprint.dev/skip", "grow-disks")),
        printed(&also_reclassed),
        resized_later,
    ] {
        assert!(dangers(&old, &new).contains("immutable-field"));
    }
    assert_eq!(dangers(&printed(&new), &printed(&old)), "immutable-field");
}

#[test]
fn a_procedures_objects_are_listed_only_when_nothing_else_changes() {
    let old = fixture("starrocks/minimal");
    let listed = |new: &str| crate::diff::diff(&old, new, &[]).success().contains("Job/demo-drain");
    assert!(!listed(&with_backends(4)) && listed(&patched(&old, "Job/demo-drain", "{spec: {backoffLimit: 2}}")));
    assert_eq!(said(&old, &with(&old, "fe-ubuntu:3.5.7 => fe-ubuntu:3.5.8"), "gate").len(), 1);
}
