//! What holds for every system.

mod checks;
mod commands;
mod fleets;
mod folders;
mod forms;
mod found;
mod layers;
mod limits;
mod minting;
mod passing;
mod patches;
mod properties;
mod restarts;
mod scalars;
mod secrecy;
mod server;
mod waves;

use crate::support::throwaway;

/// A cluster `c` with an FE alone. `fe` is more of its spec, in flow style: `replicas: 3, command: [x]`.
fn cluster(fe: &str) -> String {
    let comma = if fe.trim().is_empty() { "" } else { ", " };
    let fe = if fe.contains("storageVolumes") { fe.to_owned() } else { format!("{fe}{comma}{}", throwaway("fe")) };
    format!(
        "apiVersion: starrocks.com/v1\nkind: StarRocksCluster\nmetadata:\n  name: c\nspec:\n  starRocksFeSpec: {{image: fe:1, {fe}}}\n"
    )
}

/// The same with `offprint.dev/patches`, whose first line is line 7.
fn patched(fe: &str, patches: &str) -> String {
    let indented: String = patches.trim().lines().map(|line| format!("      {line}\n")).collect();
    cluster(fe).replace("  name: c\n", &format!("  name: c\n  annotations:\n    offprint.dev/patches: |\n{indented}"))
}

/// Another document, of the core group unless `kind` is `GROUP/VERSION KIND`.
fn object(kind: &str, name: &str, rest: &str) -> String {
    let (api_version, kind) = kind.split_once(' ').unwrap_or(("v1", kind));
    format!("---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\n{rest}\n")
}
