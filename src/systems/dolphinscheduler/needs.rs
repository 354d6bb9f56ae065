//! Warns of what a server cannot work without, and that offprint cannot fill in.

use super::annotations::PASSWORD_SECRET;
use super::env::{self, PASSWORD, REGISTRY, URL};
use super::implied::{self, ALERT_ADDRESS, POD_IP};
use super::names::Role;
use super::resolve::Server;
use super::{codes, image, jdbc, namespace};
use crate::diagnostic::Problem;
use crate::input::{Document, Place};
use crate::model::Context;

pub(super) fn check(cx: &mut Context<'_, '_>, server: &Server<'_, '_>) {
    let is_new = image::is_from_3_2(server.version);
    if server.role != Role::Alert || is_new {
        registry(cx, server);
    }
    if server.role == Role::Alert && is_new {
        alert_address(cx, server);
    }
    if server.reads_database() {
        database(cx, server);
        password(cx, server);
    }
}

fn registry(cx: &mut Context<'_, '_>, server: &Server<'_, '_>) {
    if implied::names_registry(&server.env) {
        return;
    }
    let mut others = [Role::Master, Role::Worker, Role::Api].into_iter();
    let servers = others.find_map(|role| zookeeper_of(namespace::find(cx, role)?, role)).unwrap_or("HOST:2181");
    if server.role == Role::Alert {
        let message = "from 3.2 the alert server needs ZooKeeper, but no other resource in the input gives its address";
        let hint = format!("add to `spec.deployment.envs`: `- {{name: {REGISTRY}, value: \"{servers}\"}}`");
        cx.flag(codes::NO_REGISTRY, server.at.key("version"), message, hint);
    } else {
        let message = format!("{} names no ZooKeeper, and cannot find the other servers", server.document.title());
        let hint = format!("add `zookeeper_connect: \"{servers}\"`");
        cx.flag(codes::NO_REGISTRY, server.at.key("zookeeper_connect"), message, hint);
    }
}

/// The servers that another resource names, if they are fit to paste between quotes.
fn zookeeper_of(document: &Document, role: Role) -> Option<&str> {
    let spec = document.root.get("spec")?;
    let envs = spec.items_at(&[role.policy_key(), "envs"]);
    let servers = match envs.iter().rfind(|entry| entry.text_at(&["name"]) == Some(REGISTRY)) {
        Some(entry) => entry.text_at(&["value"])?,
        None => spec.text_at(&["zookeeper_connect"])?,
    };
    let is_plain = servers.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:,/[] ".contains(&byte));
    Some(servers).filter(|_| is_plain && (1..=1000).contains(&servers.len()))
}

/// Kubernetes expands `$(POD_IP)` only if that variable comes first.
fn alert_address(cx: &mut Context<'_, '_>, server: &Server<'_, '_>) {
    let before = server.env.iter().rposition(|it| it.name == ALERT_ADDRESS).unwrap_or_default();
    let uses_ip = env::literal(&server.env, ALERT_ADDRESS).is_some_and(|it| it.contains("$(POD_IP)"));
    if uses_ip && !env::is_set(&server.env[..before], POD_IP) {
        let message = "the alert server's address uses `$(POD_IP)`, which is not set before it";
        let hint = format!("remove `{ALERT_ADDRESS}`: offprint sets both");
        cx.flag(codes::ALERT_ADDRESS, server.policy_at().key("envs"), message, hint);
    }
}

/// An empty password can be right, but hardly where another server takes one from a Secret.
fn password(cx: &mut Context<'_, '_>, server: &Server<'_, '_>) {
    let is_in_url =
        env::find(&server.env, URL).is_some_and(|url| url.value_from.is_some() || env::is_plain_credential(url));
    if is_in_url || env::is_set(&server.env, PASSWORD) || server.document.annotation(PASSWORD_SECRET).is_some() {
        return;
    }
    let mut roles = [Role::Master, Role::Worker, Role::Api, Role::Alert].into_iter();
    if let Some(other) = roles.find_map(|role| namespace::find(cx, role)?.annotation(PASSWORD_SECRET)) {
        let message = format!("{} has no password for the database", server.document.title());
        let hint = format!("each kind needs its own `{PASSWORD_SECRET}`");
        let problem = Problem::new(codes::NO_PASSWORD, server.at.key("datasource").key("password").span, message, hint);
        cx.add(problem.also(other.span, "another resource names a Secret here"));
    }
}

/// Of a URL that comes from a Secret, only `datasource` can tell.
pub(super) fn dialect<'s>(server: &'s Server<'_, '_>) -> Option<&'s str> {
    env::literal(&server.env, URL).and_then(jdbc::dialect).or_else(|| jdbc::dialect(&server.spec.datasource.url))
}

pub(super) fn uses_mysql(server: &Server<'_, '_>) -> bool {
    dialect(server).map_or_else(|| server.spec.datasource.drive_name.contains("mysql"), |word| word == "mysql")
}

fn database(cx: &mut Context<'_, '_>, server: &Server<'_, '_>) {
    let url_at = server.at.key("datasource").key("url");
    let is_unusable = |url: &str| jdbc::dialect(url).is_none() && !url.contains("$(");
    if !env::is_set(&server.env, URL) || env::literal(&server.env, URL).is_some_and(is_unusable) {
        let hint = "write it like `jdbc:postgresql://HOST:5432/DATABASE` or `jdbc:mysql://HOST:3306/DATABASE`";
        cx.flag(codes::NOT_JDBC, url_at, "the database's URL is not a JDBC URL, so the server will not start", hint);
    }
    if !uses_mysql(server) {
        return;
    }
    let variable = implied::profile_variable(server);
    let may_say_mysql = |value: &str| value.contains("$(") || value.split(',').any(|word| word.trim() == "mysql");
    if !env::is_set(&server.env, variable) || !env::literal(&server.env, variable).is_none_or(may_say_mysql) {
        let message = format!("the database is MySQL, but `{variable}` in `envs` does not select it");
        let hint = format!("put `mysql` in `{variable}`, or remove that entry: offprint then sets it");
        cx.flag(codes::MYSQL_PROFILE, url_at, message, hint);
    }
    driver(cx, server, &server.image, server.at.key("repository"));
}

/// `image` is one that connects to the server's database, and `at` is where it is named.
pub(super) fn driver(cx: &mut Context<'_, '_>, server: &Server<'_, '_>, image: &str, at: Place<'_>) {
    if uses_mysql(server) && image::is_stock(image) {
        let hint = "build an image from it with MySQL Connector/J in its `libs` folder, and name that one";
        cx.flag(codes::MYSQL_DRIVER, at, "Apache's image has no driver for MySQL", hint);
    }
}
