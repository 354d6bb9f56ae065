//! YTsaurus's own parser, from the Python package `ytsaurus-client`, reads each YSON file.

use std::process::Command;

use super::{cluster_with, files};
use crate::support::run;

const MASTER: &str = "yt-master-config--ytserver-master.yson";

/// Parses YSON, and writes what it found in its own words, each scalar with its type.
fn reread(text: &str) -> String {
    let program = "import sys, yt.yson as y; \
        sys.stdout.buffer.write(y.dumps(y.loads(sys.stdin.buffer.read(), encoding='latin-1'), encoding='latin-1'))";
    run(Command::new("python3").args(["-c", program]), text).success().to_owned()
}

#[test]
#[ignore = "needs ytsaurus-client"]
fn ytsaurus_reads_each_file_to_the_same_values_and_types() {
    let odd = r#"{odd = <a = 1> [2; 2u; 2.; -9223372036854775808; 18446744073709551615u; 1e30; %-inf; #; "\xff\0011"; {"" = {}}]}"#;
    let mut generated = files(&cluster_with(&[("ytserver-master.yson", odd)]));
    generated.retain(|key, _| key.ends_with(".yson"));
    assert!(generated.len() > 25, "{:?}", generated.keys());
    let list = |texts: Vec<String>| format!("[\n{}]", texts.join(""));
    let theirs = reread(&list(generated.values().map(|text| format!("{text};")).collect()));
    for scalar in [r#""total_cpu"=2.0;"#, r#""total_cpu"=1.1;"#, r#""total_memory"=1073741824;"#, "[2;2u;2.0;"] {
        assert!(theirs.contains(scalar), "{scalar}");
    }

    // As an override, their reading goes through our writer, and must come out as the files that went in.
    let echoed = &files(&cluster_with(&[(MASTER, &format!("{{echo = {theirs}}}"))]))[MASTER];
    let unindented = |text: &str| text.lines().map(str::trim_start).collect::<Vec<_>>().join("\n");
    let ours = list(generated.values().map(|text| format!("{};\n", text.trim_end())).collect());
    assert!(unindented(echoed).contains(&unindented(&format!("echo = {ours}"))));
}
