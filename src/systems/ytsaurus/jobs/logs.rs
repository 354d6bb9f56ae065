//! Builds the Job that makes timbertruck's user, and a queue for each log that it delivers.

use std::collections::BTreeSet;

use super::job::{InitJob, Jobs};
use super::script::{self, TABLES, USER, body, path, yson};
use super::tokens;
use crate::diagnostic::codes;
use crate::model::Context;
use crate::systems::ytsaurus::names::{Component, TIMBERTRUCK_SECRET};
use crate::systems::ytsaurus::server::{Role, Server};
use crate::systems::ytsaurus::steps::Phase;

pub(super) fn add(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) {
    let cluster = jobs.cluster;
    let senders = || cluster.servers.iter().filter_map(|server| Some((server, server.delivery.as_ref()?)));
    let Some(at) = senders().next().map(|(server, _)| server.at.key("structuredLoggers")) else { return };
    let names = cluster.names(Component::Timbertruck);
    let secret = tokens::need(cx, &names, TIMBERTRUCK_SECRET.to_owned(), at);
    if jobs.spec.tablet_nodes.is_empty() {
        let message = "no log is delivered, because log delivery needs a cluster with `tabletNodes`";
        return cx.flag(codes::NO_EFFECT, at, message, "add tablet nodes, or turn delivery off");
    }

    // Groups of one component share their queues.
    let (mut folders, mut logs) = (BTreeSet::new(), BTreeSet::new());
    for (server, delivery) in senders() {
        let folder = delivery.destination;
        if !folder.starts_with("//") {
            let at = if has_own_folder(server) { server.at } else { cluster.at };
            let (at, hint) = (at.key("timbertruck").key("directoryPath"), "write it like `//sys/admin/logs`");
            cx.flag(codes::INVALID_VALUE, at, "`directoryPath` is not a Cypress path that starts with `//`", hint);
        }
        folders.insert(path(folder));
        for logger in &delivery.loggers {
            let name = format!("{}-{}", server.names.component.traits().kebab, logger.base.name);
            let export = format!("{folder}/export/{name}");
            logs.insert(format!("{} {} {}", path(&format!("{folder}/{name}")), path(&export), yson(export.as_str())));
        }
    }
    let body = body!("timbertruck.sh", folders => Vec::from_iter(folders), logs => Vec::from_iter(logs));
    let job = jobs.in_place_of_operator(&names, at, "tables", Phase::Tables, script::native(&[USER, TABLES], &body));
    jobs.add(InitJob { env: vec![tokens::user_token(&secret)], ..job });
}

fn has_own_folder(server: &Server<'_, '_>) -> bool {
    let Role::Master(cell) = server.role else { return false };
    cell.timbertruck.as_ref().is_some_and(|it| crate::k8s::given(&it.directory_path).is_some())
}
