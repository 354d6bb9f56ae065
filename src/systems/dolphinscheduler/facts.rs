//! States which changes to a server are dangerous.

use std::collections::BTreeSet;

use super::claims::{Folder, LOG_FOLDER};
use super::env::{self, REGISTRY, URL};
use super::names::Role;
use super::resolve::Server;
use super::services::LOAD_BALANCER;
use super::{codes, image, jdbc};
use crate::model::{Fact, Lookup, Rule};

/// What holds for all four servers.
pub(super) fn of_server(server: &Server<'_, '_>) -> Vec<Fact> {
    let version = image::release(server.version);
    let shared = [
        ("version", Some(version.to_owned())),
        ("database", env::literal(&server.env, URL).filter(|_| server.reads_database()).and_then(jdbc::address)),
        ("zookeeper", env::literal(&server.env, REGISTRY).and_then(ensemble)),
    ];
    let agreements = shared
        .into_iter()
        .filter_map(|(what, value)| Some(Fact::new(codes::MISMATCH, Rule::Agrees { what, value: value? })));
    // A patch release may change the schema too, so no step is safe without a backup.
    let upgrade = Fact::fixed_in(codes::UPGRADE, "version", Lookup::TAG);
    let files = server.files.iter().flat_map(|files| files.facts(server.role));
    [upgrade].into_iter().chain(agreements).chain(credentials(server)).chain(files).collect()
}

/// For masters and workers, which the operator runs as bare pods.
pub(super) fn of_member(server: &Server<'_, '_>, folders: &[Folder<'_>]) -> Vec<Fact> {
    let mut facts = of_server(server);
    facts.push(Fact::new(codes::TAKEOVER, Rule::ReplacesPods));
    facts.extend(folders.iter().filter_map(|folder| {
        let claim = folder.claim?.to_owned();
        Some(Fact::new(codes::SHARED_CLAIM, Rule::SharesClaim { claim, modes: folder.modes.to_vec() }))
    }));
    if server.role == Role::Worker {
        // A task's log is read from the worker that wrote it, so a claim helps only while that ordinal runs.
        facts.extend([
            Fact::new(codes::RUNNING_TASKS, Rule::RunsTasks),
            Fact::new(codes::TASK_LOGS, Rule::NoScaleDown),
            Fact::data(codes::TASK_LOGS, Some(codes::TASK_LOGS), Lookup::Constant { value: LOG_FOLDER.to_owned() }),
        ]);
    }
    facts
}

pub(super) fn credentials(server: &Server<'_, '_>) -> Option<Fact> {
    let plain = server.env.iter().filter(|variable| env::is_plain_credential(variable));
    let variables = Vec::from_iter(BTreeSet::from_iter(plain.map(|variable| variable.name.clone())));
    (!variables.is_empty()).then(|| Fact::new(codes::PASSWORD_EXPOSED, Rule::PlainCredentials { variables }))
}

pub(super) fn exposure() -> Fact {
    let how = "the first password of `admin` is public, and tasks run shell commands";
    let rule = Rule::NoLogin { how, types: vec![LOAD_BALANCER], services: Vec::new() };
    // No setting gives it another password.
    Fact::new(codes::LOAD_BALANCER, rule).found_in(Lookup::Constant { value: String::new() })
}

/// A connect string in one spelling, whatever the order of its servers. One that Kubernetes fills in has none.
fn ensemble(connect: &str) -> Option<String> {
    let (servers, root) = connect.split_at(connect.find('/').unwrap_or(connect.len()));
    let servers = servers.split(',').map(str::trim).map(|server| server.strip_suffix(":2181").unwrap_or(server));
    let sorted = Vec::from_iter(BTreeSet::from_iter(servers));
    (!connect.contains(['$', '@', '='])).then(|| sorted.join(",") + root.trim_end_matches('/'))
}
