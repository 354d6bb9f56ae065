//! How the input arrives, and what is passed over.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::{Bench, serve};
use crate::cluster::watch::config_map;
use crate::support::put;

/// Points `link` at `target` in one step.
fn swap(link: &Path, target: &str) {
    let next = link.with_file_name(".next");
    symlink(target, &next).unwrap();
    fs::rename(next, link).unwrap();
}

#[test]
#[ignore = "needs a control plane"]
fn it_follows_the_symlink_swaps_of_git_sync_and_of_the_kubelet() {
    let bench = Bench::new("watch-swaps");
    let (home, specs) = (bench.home.path(), bench.specs());
    put(home, ".worktrees/1/a.yaml", &(config_map("a", "one") + &config_map("b", "one")));
    swap(&specs, ".worktrees/1");
    let mut watcher = bench.start(&[]);
    watcher.expect("synced", "");

    // The file is shorter, and is believed, as it came whole.
    put(home, ".worktrees/2/a.yaml", &config_map("a", "one"));
    swap(&specs, ".worktrees/2");
    fs::remove_dir_all(home.join(".worktrees/1")).unwrap();
    watcher.expect("pruned", "ConfigMap/b");
    assert_eq!([bench.value("a"), bench.value("b")], ["one", ""]);

    let volume = home.join("volume");
    put(&volume, "..2026_1/a.yaml", &config_map("a", "two"));
    swap(&volume.join("..data"), "..2026_1");
    symlink("..data/a.yaml", volume.join("a.yaml")).unwrap();
    swap(&specs, "volume");
    watcher.expect("changed", "ConfigMap/a");

    put(&volume, "..2026_2/a.yaml", &config_map("a", "three"));
    put(&volume, "..2026_2/c.yaml", &config_map("c", "three"));
    swap(&volume.join("..data"), "..2026_2");
    symlink("..data/c.yaml", volume.join("c.yaml")).unwrap();
    fs::remove_dir_all(volume.join("..2026_1")).unwrap();
    watcher.expect("created", "ConfigMap/c");
    watcher.expect("synced", "");
    assert_eq!([bench.value("a"), bench.value("c")], ["three", "three"]);
    assert_eq!(watcher.metric("drifts_total"), 0.0);
    bench.expect_events(&[["Pruned", "offprint-databases", "ConfigMap/b"]]);
}

#[test]
#[ignore = "needs a control plane"]
fn broken_emptied_and_half_written_input_keeps_the_last_good_state() {
    let bench = Bench::new("watch-broken");
    let service = "---\napiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n";
    let (first, ports) = (config_map("a", "one"), ["  - {name: a, port: 1}\n", "  - {name: b, port: 2}\n"]);
    let whole = format!("{first}{service}{}", ports.concat());
    bench.write("a.yaml", &whole);
    bench.write("other.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {a: hunter2}}\n");
    let mut watcher = bench.start(&[]);
    watcher.expect("synced", "");
    let before = bench.site.get("service/web");

    for (text, code) in [
        (whole.replace("name: web", "name: [web"), "syntax"),
        (String::new(), "empty-file"),
        (first.clone(), "unfinished-file"),
        (format!("{first}{service}{}", ports[0]), "unfinished-file"),
    ] {
        bench.write("a.yaml", &text);
        watcher.expect("input passed over", code);
    }
    bench.kubectl(&["delete", "configmap", "a"]);
    watcher.expect("created", "ConfigMap/a");
    assert_eq!((watcher.metric("input_valid"), watcher.get("/readyz").0), (0.0, 200));

    // Only the API server can tell that this one is wrong.
    bench.write("a.yaml", &whole.replace("port: 2", "port: 99999").replace("one", "two"));
    watcher.expect("pass failed", "rejected");
    bench.kubectl(&["delete", "configmap", "a"]);
    watcher.expect("created", "ConfigMap/a");
    assert_eq!((bench.value("a").as_str(), &bench.site.get("service/web")), ("one", &before));

    bench.write("a.yaml", &format!("{first}...\n"));
    watcher.expect("pruned", "Service/web");
    let set = "offprint-databases";
    let events = bench.expect_events(&[
        ["InvalidInput", set, "lost its end"],
        ["Refused", set, "99999"],
        ["Recovered", set, ""],
    ]);
    assert_eq!(events.iter().filter(|it| it["reason"] == "Refused").count(), 1);
    let told = format!("{events:?}{:?}", watcher.lines());
    assert!(!told.contains("hunter2") && !told.contains("aHVudGVyMg"));
}

#[test]
#[ignore = "needs a control plane"]
fn an_api_that_is_not_served_yet_is_waited_for() {
    let bench = Bench::new("watch-unserved");
    let rule = r#"{"apiGroups": ["later.example.com"], "resources": ["widgets"], "verbs": ["*"]}"#;
    let patch = format!(r#"[{{"op": "add", "path": "/rules/-", "value": {rule}}}]"#);
    bench.kubectl(&["patch", "role", "offprint", "--type", "json", "-p", &patch]);
    bench.write("a.yaml", "{apiVersion: later.example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 1}}\n");
    let mut watcher = bench.start(&[]);
    watcher.expect("pass failed", "not-served");
    bench.expect_events(&[["WaitingForAPI", "offprint-databases", "Widget"]]);

    serve("later.example.com", "Widget", "Namespaced");
    watcher.expect("synced", "");
    bench.kubectl(&["patch", "widget", "w", "--type", "merge", "-p", r#"{"spec": {"size": 2}}"#]);
    watcher.expect("repaired", "Widget/w");
    assert_eq!(bench.site.get("widget/w")["spec"]["size"], 1);
    bench.kubectl(&["patch", "widget", "w", "--type", "merge", "-p", r#"{"spec": {"size": null}}"#]);
    watcher.expect("repaired", "Widget/w");
}
