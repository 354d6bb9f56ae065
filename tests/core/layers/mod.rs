//! The source keeps to the table in `ARCHITECTURE.md`: data flows one way, rendering is pure, and only a system knows its name.

mod mentions;

use std::path::{Path, PathBuf};

use crate::support::{offprint, root, systems};
use mentions::Mentions;

/// They stand above every layer: the crate's roots, and what only tests build.
const OUTSIDE: [&str; 4] = ["lib", "main", "every_field", "fuzzing"];
/// For `cli/` alone.
const TERMINAL: [&str; 9] =
    ["clap", "indicatif", "print", "println", "eprint", "eprintln", "io::stdin", "io::stdout", "io::stderr"];
/// For `cli/` and `cluster/`.
const IMPURE: [&str; 11] = [
    "std::env",
    "std::fs",
    "std::process",
    "SystemTime::now",
    "Instant::now",
    "TcpStream",
    "getrandom",
    "hyper",
    "kube",
    "tempfile",
    "tokio",
];

struct Rules {
    /// In the order that data flows.
    layers: Vec<String>,
    /// The folders of `cluster/`, by the rows of their own table.
    cluster_rows: Vec<Vec<String>>,
    /// Those of the systems and of their kinds, in lower case.
    names: Vec<String>,
    /// The paths in `lib.rs`, by which `crate::Options` is of `model`.
    exports: Vec<Vec<String>>,
}

impl Rules {
    fn read() -> Rules {
        let table = std::fs::read_to_string(root().join("ARCHITECTURE.md")).unwrap();
        let rows = table.lines().filter_map(|line| line.strip_prefix("| `")?.split(" | ").next());
        let (inner, outer): (Vec<&str>, Vec<&str>) =
            rows.partition(|it| it.starts_with("cluster/") && *it != "cluster/`");
        let cells = outer.into_iter().filter_map(|cell| cell.split(['/', '.']).next());
        let folders =
            |row: &str| row.split("cluster/").filter_map(|it| Some(it.split_once('/')?.0.to_owned())).collect();
        let index = offprint(&["explain"], "");
        let kinds = index.success().lines().skip(1).map_while(|line| line.strip_prefix("  "));
        // kustomize's function config, which is no system's.
        let kinds = kinds.filter(|kind| !["Render", "Project"].contains(kind));
        let exports = Mentions::of(&[], &std::fs::read_to_string(root().join("src/lib.rs")).unwrap()).paths;
        Rules {
            exports,
            cluster_rows: inner.into_iter().map(folders).collect(),
            layers: cells.map(str::to_owned).collect(),
            names: kinds.map(str::to_lowercase).chain(systems()).collect(),
        }
    }

    /// Of a layer, or of the one that the crate's root exports `name` from.
    fn rank(&self, name: &str) -> Option<usize> {
        let position = |layer: &str| self.layers.iter().position(|known| known == layer);
        position(name).or_else(|| position(&self.exports.iter().find(|path| path[1..] == [name])?[0]))
    }

    /// A folder of `cluster/` imports only itself and earlier rows, so that there is no cycle.
    fn may_import_in_cluster(&self, own: &String, other: Option<&String>) -> bool {
        let row = |folder: &String| self.cluster_rows.iter().position(|row| row.contains(folder));
        let own_row = row(own).unwrap_or_else(|| panic!("ARCHITECTURE.md has no row for `cluster/{own}`"));
        other.is_some_and(|other| other == own || row(other).is_some_and(|row| row < own_row))
    }

    /// What `source` may not mention, if it is the file `file` of `src/`.
    fn breaches(&self, file: &Path, source: &str) -> Vec<String> {
        let stem = Path::new("crate").join(file).with_extension("");
        let module: Vec<String> = stem.iter().map(|it| it.display().to_string()).filter(|it| it != "mod").collect();
        let layer = module[1].as_str();
        if OUTSIDE.contains(&layer) || stem.ends_with("tests") {
            return Vec::new();
        }
        let own = self.rank(layer).unwrap_or_else(|| panic!("ARCHITECTURE.md has no row for `{layer}`"));
        let Mentions { paths, words } = Mentions::of(&module, source);

        let is_against_the_flow = |path: &[String]| match path {
            [first, ..] if first != "crate" => false,
            [_, it, rest @ ..] if it == "systems" && layer == it => module.len() > 2 && rest.first() != module.get(2),
            [_, it, rest @ ..] if it == "cluster" && layer == it => {
                module.get(2).is_some_and(|own| !self.may_import_in_cluster(own, rest.first()))
            }
            [_, it, ..] => self.rank(it).is_none_or(|rank| rank > own),
            _ => true,
        };
        let barred = match layer {
            "cli" => Vec::new(),
            "cluster" => TERMINAL.to_vec(),
            _ => [&TERMINAL[..], &IMPURE].concat(),
        };
        // A method may be named like a macro that prints, so those count only before a `!`.
        let is_meant = |name: &&str| !name.contains("print") || source.contains(&format!("{name}!("));
        let barred: Vec<String> = barred.into_iter().filter(is_meant).map(|name| format!("::{name}::")).collect();
        let is_barred = |path: &[String]| {
            let path = format!("::{}::", path.join("::"));
            barred.iter().any(|name| path.contains(name))
        };
        let names_a_system = |word: &String| {
            let word = word.to_lowercase();
            self.names.iter().any(|name| word.contains(name))
        };

        let paths = paths.iter().filter(|path| is_against_the_flow(path) || is_barred(path));
        let words = words.into_iter().filter(|word| !["systems", "cli"].contains(&layer) && names_a_system(word));
        paths.map(|path| path.join("::")).chain(words).collect()
    }
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_file_mentions_what_its_layer_must_never_know() {
    let (rules, source) = (Rules::read(), root().join("src"));
    let mut found = Vec::new();
    for file in files_under(&source) {
        let (name, text) = (file.strip_prefix(&source).unwrap(), std::fs::read_to_string(&file).unwrap());
        found.extend(rules.breaches(name, &text).into_iter().map(|it| format!("{}: {it}", name.display())));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn each_way_to_break_a_rule_is_caught() {
    let rules = Rules::read();
    for (file, source, breach) in [
        ("input/node.rs", "use crate::render::Item;", "crate::render::Item"),
        ("input/node.rs", "use crate::{k8s, model::{Options as Own}};", "crate::model::Options"),
        ("input/node.rs", "use crate::{\n    output::{self},\n};", "crate::output"),
        ("input/node.rs", "use super::super::model;", "crate::model"),
        ("input/mod.rs", "use super::{k8s, model::*};", "crate::model::*"),
        ("input/mod.rs", "mod inner { use super::super::model; }", "crate::model"),
        ("input/node.rs", "fn f(it: Vec<crate::diff::Verdict>) {}", "crate::diff::Verdict"),
        ("input/node.rs", "macro_rules! m { () => { $crate::cli::run() } }", "crate::cli::run"),
        ("input/node.rs", "#[cfg(test)] mod tests; use crate::model;", "crate::model"),
        ("input/node.rs", "use crate::Options;", "crate::Options"),
        ("input/node.rs", "use crate::*;", "crate::*"),
        ("input/node.rs", "use crate as top;", "crate"),
        ("api.rs", "use super::cluster;", "crate::cluster"),
        ("systems/a/mod.rs", "use super::b::Names;", "crate::systems::b::Names"),
        ("systems/a/pod.rs", "use crate::systems::{a::spec, ab};", "crate::systems::ab"),
        ("systems/a/jobs/job.rs", "use super::super::super::b;", "crate::systems::b"),
        ("systems/a/pod.rs", "use crate::systems;", "crate::systems"),
        ("render/item.rs", "fn f() { kind == \"Kibana\" }", "\"Kibana\""),
        ("diff/side.rs", "fn is_starrocks() {}", "is_starrocks"),
        ("cluster/apply/plan.rs", "const CODE: &str = \"ytsaurus-address\";", "\"ytsaurus-address\""),
        ("cluster/apply/plan.rs", "fn f() { eprintln!(\"done\") }", "eprintln"),
        ("cluster/apply/mod.rs", "use super::adopt::Goal;", "crate::cluster::adopt::Goal"),
        ("cluster/client/error.rs", "use crate::cluster::set::Set;", "crate::cluster::set::Set"),
        ("cluster/status/mod.rs", "use super::{apply, watch};", "crate::cluster::watch"),
        ("cluster/set/live.rs", "use crate::cluster::Settings;", "crate::cluster::Settings"),
        ("output/tree.rs", "use std::{fmt, fs};", "std::fs"),
        ("systems/a/pod.rs", "fn f() { SystemTime::now() }", "SystemTime::now"),
    ] {
        assert_eq!(rules.breaches(Path::new(file), source), [breach], "{source}");
    }
}

#[test]
fn comments_strings_tests_and_earlier_layers_break_no_rule() {
    let source = "//! Unlike `crate::cli`, for StarRocks.
        /// See [`crate::cli`] and Kibana.
        use crate::{Diagnostic, k8s};
        pub(crate) const HINT: &str = \"crate::cli\";
        #[cfg(test)]
        mod tests { use crate::cli; }";
    assert_eq!(Rules::read().breaches(Path::new("input/node.rs"), source), [""; 0]);
}
