//! `render --output-dir` on a full disk, when it is killed, and beside another run.

use std::path::Path;
use std::process::{Child, Stdio};

use tempfile::tempdir;

use super::{config_map, contents};
use crate::support::{binary, program, put, run};

fn maps(numbers: std::ops::Range<usize>, value: &str) -> String {
    numbers.map(|number| config_map(&format!("map-{number:04}"), value)).collect()
}

fn start(home: &Path, input: &str, folder: &str) -> Child {
    binary().current_dir(home).args(["render", input, "--output-dir", folder]).stdin(Stdio::null()).spawn().unwrap()
}

fn write(home: &Path, input: &str, folder: &str) {
    assert!(start(home, input, folder).wait().unwrap().success());
}

#[test]
fn a_write_that_fails_leaves_the_old_tree_and_no_new_folder() {
    let home = tempdir().unwrap();
    put(home.path(), "old.yaml", &maps(0..3, "old"));
    put(home.path(), "new.yaml", &(maps(1..5, "new") + &config_map("z", &"x".repeat(100_000))));
    write(home.path(), "old.yaml", "out");
    let before = contents(home.path());
    for folder in ["out", "not/yet"] {
        let script = format!("trap '' XFSZ; ulimit -f 20; exec offprint render new.yaml --output-dir {folder}");
        let run = run(program("sh", home.path()).args(["-c", &script]), "");
        assert!(run.refusal().starts_with("error[unwritable]"), "{}", run.stderr);
        assert_eq!(contents(home.path()), before);
    }
}

/// A small tmpfs is given one more inode at a time, so that each file and folder in turn is the one that fails.
#[test]
#[ignore = "needs root, unshare and mount"]
fn a_disk_that_fills_at_any_point_leaves_the_old_tree_whole() {
    let home = tempdir().unwrap();
    put(home.path(), "old.yaml", &maps(0..3, "old"));
    put(home.path(), "new.yaml", &(maps(1..5, "new") + "---\n" + &crate::support::fixture("starrocks/minimal")));
    write(home.path(), "old.yaml", "old");
    let script = r#"
        set -e
        mkdir disk
        mount -t tmpfs tmpfs disk
        cp -R old disk/out
        for inodes in $(seq 6 100); do
          mount -o "remount,nr_inodes=$inodes" disk
          if offprint render new.yaml --output-dir disk/out --layout flux; then cp -R disk/out new; exit; fi
          diff -r old disk/out
        done
        exit 1"#;
    let run = run(program("unshare", home.path()).args(["--mount", "sh", "-c", script]), "");
    run.success();
    assert!(run.stderr.matches("No space left on device").count() > 20, "{}", run.stderr);
    assert!(run.stderr.contains("cannot write `disk/out/default-starrocks-workers`"), "{}", run.stderr);
    assert!(home.path().join("new/config/default_configmap_map-0004.yaml").exists());
}

#[test]
fn after_a_kill_each_file_is_whole_and_the_next_run_finishes() {
    let home = tempdir().unwrap();
    let (home, out) = (home.path(), home.path().join("out"));
    let file = |number: usize| out.join(format!("default_configmap_map-{number:04}.yaml"));
    for (name, input) in [("old", maps(0..200, "old")), ("new", maps(100..300, "new"))] {
        put(home, &format!("{name}.yaml"), &input);
        write(home, &format!("{name}.yaml"), name);
    }
    let (old, new) = (contents(&home.join("old")), contents(&home.join("new")));

    // While files are put aside, added, replaced and removed.
    let moments: [&dyn Fn() -> bool; 4] = [
        &|| out.join(".offprint-staging/added-1").exists(),
        &|| file(200).exists(),
        &|| std::fs::read_to_string(file(100)).is_ok_and(|text| text.contains("new")),
        &|| !file(0).exists(),
    ];
    let mut interrupted = 0;
    write(home, "old.yaml", "out");
    // A run may be over before the signal comes, so go on until enough were not.
    for (round, has_come) in moments.iter().cycle().take(60).enumerate() {
        let mut child = start(home, "new.yaml", "out");
        while !has_come() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        interrupted += usize::from(!child.wait().unwrap().success());
        let left = contents(&out);
        for (name, text) in left.iter().filter(|(name, _)| !name.starts_with('.')) {
            assert!(old.get(name) == Some(text) || new.get(name) == Some(text), "{name}: {text}");
        }
        assert!(old.keys().filter(|name| new.contains_key(*name)).all(|name| left.contains_key(name)));
        if round % 2 == 0 {
            write(home, "new.yaml", "out");
            assert_eq!(contents(&out), new);
        }
        write(home, "old.yaml", "out");
        assert_eq!(contents(&out), old);
        if round >= 3 && interrupted >= 3 {
            return;
        }
    }
    panic!("only {interrupted} runs were interrupted");
}

#[test]
fn two_runs_at_once_leave_one_tree_or_the_other() {
    let home = tempdir().unwrap();
    for (name, input) in [("a", maps(0..60, "a")), ("b", maps(30..90, "b"))] {
        put(home.path(), &format!("{name}.yaml"), &input);
        write(home.path(), &format!("{name}.yaml"), name);
    }
    let mut runs = ["a.yaml", "b.yaml"].map(|input| start(home.path(), input, "out"));
    assert_eq!(runs.each_mut().map(|child| child.wait().unwrap().success()), [true; 2]);
    assert!(["a", "b"].map(|name| contents(&home.path().join(name))).contains(&contents(&home.path().join("out"))));
}
