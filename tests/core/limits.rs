//! Each limit is refused by a short message that names it, and input just within it renders.

use std::process::Command;

use offprint::Source;

use super::object;
use crate::support::{Run, render, run};

/// With 1 GiB of address space, where the system can cap that.
fn capped(input: impl AsRef<[u8]>) -> Run {
    let cap = if cfg!(target_os = "linux") { "ulimit -v 1048576 && " } else { "" };
    let script = format!("{cap}exec \"$0\" render -");
    run(Command::new("/bin/sh").env_clear().args(["-c", &script, env!("CARGO_BIN_EXE_offprint")]), input)
}

#[track_caller]
fn assert_over(input: impl AsRef<[u8]>, value: &str) {
    let run = capped(input);
    assert_eq!(run.codes(), ["limit"]);
    assert!(run.refusal().contains(&format!("limit of {value}")) && run.stderr.len() < 300, "{}", run.stderr);
}

fn nested(levels: usize) -> String {
    object("example.com/v1 Deep", "d", &format!("spec: {}{}", "[".repeat(levels - 1), "]".repeat(levels - 1)))
}

#[test]
fn depth() {
    assert!(render(nested(100)).success().contains("[]"));
    assert_over(nested(101), "100");
    for opening in ["[", "- ", "? ", "{\"a\":"] {
        assert_over(opening.repeat(200_000), "100");
    }
    let links: String = (1..=100).map(|level| format!("k{level}: &a{level} [*a{}]\n", level - 1)).collect();
    assert_over(format!("k0: &a0 x\n{links}"), "100");
}

#[test]
fn nodes_after_aliases() {
    let levels: String =
        (1..10).map(|level| format!("k{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9))).collect();
    assert_over(format!("k0: &a0 [x]\n{levels}"), "5 million");
}

#[test]
fn bytes_before_and_after_aliases() {
    assert_over(vec![b'#'; (64 << 20) + 1], "64 MiB");
    assert_over(format!("a: &a {}\nb: [{}]", "x".repeat(1 << 16), "*a,".repeat(1025)), "64 MiB");
}

#[test]
fn documents_and_the_items_of_a_list() {
    assert_over("--- a\n".repeat(50_001), "50,000");
    assert_over(format!("{{kind: List, items: [{}]}}", "a,".repeat(50_001)), "50,000");
    assert_over("{}".repeat(31 << 20), "50,000");
}

#[test]
fn anchors() {
    assert_over(format!("a: [{}]", "&a a,".repeat(100_001)), "100,000");
}

#[test]
fn a_name_is_refused_before_it_is_copied_into_every_object() {
    for key in ["name: ", "name: c\n  namespace: "] {
        assert_over(super::cluster("").replace("name: c", &format!("{key}{}", "c".repeat(2 << 20))), "1,000");
    }
}

#[test]
fn a_long_value_is_refused_before_it_is_copied_into_every_object() {
    assert_over(super::cluster(&format!("args: [{}]", "a".repeat(3 << 20))), "3 MiB");
    let members = format!("spec: {{mode: Cluster, dbservers: {{count: 900, args: [--x={}]}}}}", "a".repeat(1 << 20));
    let run = capped(object("database.arangodb.com/v1 ArangoDeployment", "a", &members));
    assert!(run.refusal().contains("for each member, the spec is over the limit of 64 MiB"), "{}", run.stderr);
}

#[test]
fn a_document_that_is_wrong_all_over_keeps_its_first_mistakes() {
    let run = capped(object("example.com/v1 Tagged", "t", &format!("spec:\n{}", "- !x a\n".repeat(3000))));
    assert!(run.refusal().contains("1 more diagnostics are not shown"), "{}", &run.stderr[run.stderr.len() - 300..]);
}

#[test]
fn a_long_line_is_cut_and_keeps_its_column() {
    let run = render(super::cluster(&format!("args: [{}], replcas: 1", "é".repeat(5000))));
    assert!(run.refusal().contains("<stdin>:6:5044") && run.stderr.len() < 1000, "{}", run.stderr);
}

#[test]
fn a_limit_holds_for_all_files_together_and_not_for_each_by_its_size() {
    let levels: String =
        (1..7).map(|level| format!(", &a{level} [{}]", format!("*a{},", level - 1).repeat(9))).collect();
    let dense =
        |name: &str| Source::new(name, object("example.com/v1 Dense", name, &format!("spec: [&a0 [x]{levels}]")));
    let check = |sources: Vec<Source>| {
        offprint::render(sources, &Default::default()).err().map(|refused| refused.diagnostics()[0].code)
    };
    let long = Source::new("long", "#".repeat(100_000));
    assert_eq!(check(vec![long, dense("a")]), None);
    assert_eq!(check(["a", "b", "c", "d", "e"].map(dense).into()), Some("limit"));
}

#[test]
fn the_output_is_limited_however_it_is_multiplied() {
    let cluster = |name: usize, more: &str, patches: &str| {
        let spec = format!("spec: {{mode: Cluster, image: 'a:3.12.4', dbservers: {{count: 990, {more}}}}}");
        let name = format!("a{name}, annotations: {{offprint.dev/patches: '[{patches}]'}}");
        object("database.arangodb.com/v1 ArangoDeployment", &name, &spec)
    };
    let named = |count: usize| (0..count).map(|index| format!("{{name: a{index}}},")).collect::<String>();
    let volumes =
        format!("{{target: Deployment/*, patch: {{spec: {{template: {{spec: {{volumes: [{}]}}}}}}}}}}", named(20_000));
    let indented = format!("spec: {}\"{}\"{}", "{a: ".repeat(95), "\\n".repeat(2_000_000), "}".repeat(95));
    for input in [
        (0..20).map(|name| cluster(name, "", "")).collect(),
        cluster(0, &format!("envs: [{}]", named(4000)), ""),
        cluster(0, "", &volumes),
        super::cluster(&format!("sidecars: [{}]", "{},".repeat(400_000))),
        object("example.com/v1 Deep", "d", &indented),
    ] {
        assert_over(input, "640 MiB");
    }
}
