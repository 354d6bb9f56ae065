//! Reads a server's ports and folders from its conf file.

use super::codes;
use super::names::{Names, Role};
use super::spec::{Mount, ServerSpec};
use crate::diagnostic::{Problem, Span, codes as shared, quoted, suggestion};
use crate::formats::properties::{Properties, Property};
use crate::input::{Data, Input, Node, Place, Store};
use crate::k8s::{given, items};
use crate::model::Context;

#[derive(Clone, Copy)]
pub(super) struct Port {
    /// The first of these that holds a number counts.
    pub keys: &'static [&'static str],
    /// 0 for a port that is closed by default.
    pub default: i32,
}

pub(super) const HTTP: Port = Port { keys: &["http_port"], default: 8030 };
pub(super) const RPC: Port = Port { keys: &["rpc_port"], default: 9020 };
pub(super) const QUERY: Port = Port { keys: &["query_port"], default: 9030 };
pub(super) const EDIT_LOG: Port = Port { keys: &["edit_log_port"], default: 9010 };
pub(super) const BE: Port = Port { keys: &["be_port"], default: 9060 };
pub(super) const THRIFT: Port = Port { keys: &["thrift_port", "be_port"], default: 9060 };
pub(super) const WEBSERVER: Port = Port { keys: &["webserver_port", "be_http_port"], default: 8040 };
pub(super) const HEARTBEAT: Port = Port { keys: &["heartbeat_service_port"], default: 9050 };
pub(super) const BRPC: Port = Port { keys: &["brpc_port"], default: 8060 };
pub(super) const ARROW_FLIGHT: Port = Port { keys: &["arrow_flight_port"], default: 0 };

/// The ports that a server always has, by their names in its Service.
pub(super) fn ports(role: Role) -> &'static [(&'static str, Port)] {
    match role {
        Role::Fe => &[("http", HTTP), ("rpc", RPC), ("query", QUERY), ("edit-log", EDIT_LOG)],
        Role::Be => &[("be", BE), ("webserver", WEBSERVER), ("heartbeat", HEARTBEAT), ("brpc", BRPC)],
        Role::Cn => &[("thrift", THRIFT), ("webserver", WEBSERVER), ("heartbeat", HEARTBEAT), ("brpc", BRPC)],
        Role::Proxy => &[],
    }
}

/// With no file, every setting has its default.
#[derive(Default)]
pub(super) struct Conf<'a> {
    properties: Properties,
    /// The string that holds the file, and whether it is base64.
    holder: Option<(&'a Node, bool)>,
    /// The spec names a file that we cannot read.
    pub is_unknown: bool,
}

/// `configMapInfo` counts only with both of its fields.
pub(super) fn linked(spec: &ServerSpec) -> Option<(&str, &str)> {
    let info = spec.workload.config_map_info.as_ref()?;
    given(&info.config_map_name).zip(given(&info.resolve_key))
}

/// Where the conf file comes from.
struct Source<'s> {
    store: Store,
    name: &'s str,
    key: &'s str,
    /// The list that mounts it and its position there, unless `configMapInfo` names it.
    mount: Option<(&'static str, usize)>,
}

/// The operator's `GetConfig` reads ConfigMaps alone. Half a `configMapInfo` hides the mounts.
fn source<'s>(spec: &'s ServerSpec, role: Role, root: &str) -> Option<Source<'s>> {
    let info = spec.workload.config_map_info.as_ref();
    if info.is_some_and(|info| given(&info.config_map_name).or(given(&info.resolve_key)).is_some()) {
        return linked(spec).map(|(name, key)| Source { store: Store::ConfigMap, name, key, mount: None });
    }
    let (folder, key) = (format!("{root}/{}/conf", role.name()), role.conf_file());
    let path = format!("{}/{}/conf/{key}", root.trim_end_matches('/'), role.name());
    let lists = [(Store::ConfigMap, "configMaps", &spec.config_maps), (Store::Secret, "secrets", &spec.secrets)];
    let mounts = || {
        lists.iter().flat_map(|&(store, list, mounts)| {
            let source = move |(index, it): (usize, &'s Mount)| {
                (it, Source { store, name: &it.name, key, mount: Some((list, index)) })
            };
            items(mounts).iter().enumerate().map(source)
        })
    };
    let as_file = mounts().find(|(mount, _)| given(&mount.sub_path) == Some(key) && mount.mount_path == path);
    let as_folder = mounts().rfind(|(mount, _)| given(&mount.sub_path).is_none() && mount.mount_path == folder);
    as_file.or(as_folder).map(|(_, source)| source)
}

impl<'a> Conf<'a> {
    pub fn find(input: &'a Input, names: &Names, spec: &ServerSpec, root: &str) -> Conf<'a> {
        let Some(Source { store, name, key, .. }) = source(spec, names.role, root) else { return Conf::default() };
        let Some(data) = input.data(store, &names.namespace, name).filter(Data::is_readable) else {
            return Conf { is_unknown: true, ..Conf::default() };
        };
        let mut fields = Data::fields(data.document).iter().rev();
        Conf {
            properties: Properties::parse(&String::from_utf8_lossy(data.values.get(key).map_or(&[], |it| it))),
            holder: fields.find_map(|(path, is_base64)| Some((data.document.root.at(path)?.get(key)?, *is_base64))),
            is_unknown: false,
        }
    }

    /// Like [`Conf::find`], and reports what keeps a port from being read as its author meant.
    pub fn read(cx: &mut Context<'a, '_>, names: &Names, spec: &ServerSpec, root: &str, at: Place<'_>) -> Conf<'a> {
        let conf = Conf::find(cx.input, names, spec, root);
        let (info, file) = (at.key("configMapInfo"), names.role.conf_file());
        if linked(spec).is_none() {
            cx.no_effect(
                at,
                "configMapInfo",
                "without both `configMapName` and `resolveKey`",
                "set both: until then nothing is mounted, and every port has its default",
            );
        }
        let Some(Source { store, name, key, mount }) = source(spec, names.role, root) else { return conf };
        let (name_at, key_at) = match mount {
            Some((list, index)) => [at.key(list).index(index).key("name"); 2].into(),
            None => (info.key("configMapName"), info.key("resolveKey")),
        };
        let missing = if store == Store::Secret { shared::MISSING_SECRET } else { shared::MISSING_CONFIG_MAP };
        match cx.input.data(store, &names.namespace, name) {
            Some(Data { document, .. }) if conf.is_unknown => {
                let message =
                    format!("{} is encrypted, so offprint assumes the default ports for {file}", document.title());
                cx.flag(missing, key_at, message, "keep the conf file in plain text, and move its secrets to a Secret");
            }
            Some(Data { document, values }) if conf.holder.is_none() => {
                let hint = suggestion(key, values.keys().copied()).unwrap_or_else(|| "add it under `data`".to_owned());
                let message = format!("{} has no key {}, so every port has its default", document.title(), quoted(key));
                cx.flag(shared::MISSING_KEY, key_at, message, hint);
            }
            Some(_) => conf.check_ports(cx, names.role),
            None => {
                let (kind, name) = (store.kind(), quoted(name));
                let message = format!("the {kind} {name} is not in the input, so every port has its default");
                let hint = format!(
                    "add it to the input, in the namespace {}, so that probes and Services use its ports",
                    quoted(&names.namespace)
                );
                cx.flag(missing, name_at, message, hint);
            }
        }
        conf
    }

    pub fn port(&self, port: Port) -> i32 {
        self.setting(port).map_or(port.default, |(_, number)| number)
    }

    /// StarRocks closes a port with -1, which the operator would put in a Service.
    pub fn open_port(&self, port: Port) -> Option<i32> {
        Some(self.port(port)).filter(|number| *number > 0)
    }

    pub fn is_shared_data(&self) -> bool {
        self.properties.find("run_mode").is_some_and(|property| self.properties.value(property).contains("shared_data"))
    }

    /// FE's `meta_dir`, as the value of a container's variable. FE fills in each `${NAME}` from its environment, to
    /// which its start script adds `STARROCKS_HOME` and this file's variables. The kubelet fills in the rest.
    pub fn meta_dir(&self, root: &str) -> String {
        let written = self.properties.written();
        let folder = written.get("meta_dir").map_or("${STARROCKS_HOME}/meta", |value| value.trim());
        let folder =
            written.iter().fold(folder.to_owned(), |it, (key, value)| it.replace(&format!("${{{key}}}"), value.trim()));
        folder.replace("${STARROCKS_HOME}", &format!("{root}/fe")).replace("${", "$(").replace('}', ")")
    }

    fn setting(&self, port: Port) -> Option<(&Property, i32)> {
        let properties = port.keys.iter().filter_map(|key| self.properties.find(key));
        properties
            .filter_map(|property| Some((property, self.properties.value(property).parse().ok()?)))
            .find(|(_, number)| *number != 0)
    }

    fn check_ports(&self, cx: &mut Context<'_, '_>, role: Role) {
        let Some((holder, is_base64)) = self.holder else { return };
        let input = cx.input;
        let span = |property: &Property| -> Span {
            if is_base64 { holder.span } else { input.inside(holder).span(property.range.clone()) }
        };
        let all = || ports(role).iter().map(|(_, port)| *port).chain([ARROW_FLIGHT]);
        for port in all() {
            let number = self.port(port);
            for (key, property) in port.keys.iter().filter_map(|key| Some((key, self.properties.find(key)?))) {
                let value = self.properties.value(property);
                // The server trims the value. Where that gives the port that we use, all agree.
                if value.parse::<i32>().is_err() && value.trim().parse::<i32>().map(|it| it.max(0)) != Ok(number) {
                    let outcome = if number == 0 {
                        "the port is left out".to_owned()
                    } else {
                        format!("Services and probes use {number}")
                    };
                    let message = format!("`{key}` is not a plain number, so {outcome}");
                    cx.add(Problem::new(
                        codes::IGNORED_PORT,
                        span(property),
                        message,
                        "remove any space or comment after the number",
                    ));
                }
            }
            let Some((property, _)) = self.setting(port).filter(|_| port.default != 0 || number > 0) else { continue };
            if !(1..=65535).contains(&number) {
                let message = format!("`{}` cannot be {number}", port.keys[0]);
                cx.add(Problem::new(shared::INVALID_VALUE, span(property), message, "use a number from 1 to 65535"));
            } else if let Some(other) = all().find(|other| other.keys != port.keys && self.port(*other) == number) {
                let message = format!("`{}` and `{}` are both {number}", port.keys[0], other.keys[0]);
                cx.add(Problem::new(shared::DUPLICATE, span(property), message, "give each a port of its own"));
            }
        }
    }
}
