//! Lists a cluster's servers, with what each must know of the others.

use super::names::{Component, DEFAULT_GROUP, Names, Naming};
use super::server::{Role, Server};
use super::spec::{CellConnection, CommonSpec, InstanceSpec, RemoteYtsaurusSpec, YtsaurusSpec};
use crate::input::Place;

/// A cell of masters that has members.
pub(super) struct Cell {
    pub tag: u16,
    /// `HOST:PORT` of each master.
    pub addresses: Vec<String>,
}

/// A Ytsaurus, or a remote group with the cluster that it joins. `'a` is the input's life, and `'s` the spec's.
pub(super) struct Cluster<'a, 's> {
    pub naming: Naming<'s>,
    /// The place of `spec`.
    pub at: Place<'a>,
    pub common: &'s CommonSpec,
    /// `None` for a remote group.
    pub spec: Option<&'s YtsaurusSpec>,
    pub primary: Cell,
    /// In the spec's order. A local cell with no instances is left out.
    pub secondaries: Vec<Cell>,
    /// `HOST:PORT` of each member. A remote group knows of caches alone.
    pub cache_addresses: Vec<String>,
    pub discovery_addresses: Vec<String>,
    /// Empty if they are disabled.
    pub cypress_proxy_addresses: Vec<String>,
    /// Over all groups, and before any shutdown. 0 for a remote group.
    pub data_node_count: i32,
    /// Each group that becomes a StatefulSet, masters first.
    pub servers: Vec<Server<'a, 's>>,
}

impl<'a, 's> Cluster<'a, 's> {
    pub fn local(naming: Naming<'s>, spec: &'s YtsaurusSpec, at: Place<'a>) -> Cluster<'a, 's> {
        let servers = local_servers(naming, spec, at);
        let mut cells = servers.iter().filter_map(|server| {
            let Role::Master(master) = server.role else { return None };
            let addresses = addresses(&server.names, &master.connection.host_addresses, master.instance.instance_count);
            Some((Cell { tag: master.connection.cell_tag, addresses }, master.instance.instance_count))
        });
        let (primary, _) = cells.next().expect("the primary cell is always listed");
        let secondaries = cells.filter(|(_, count)| *count != 0).map(|(cell, _)| cell).collect();
        let pods = |component, instance: &InstanceSpec| naming.of(component, "").pod_addresses(instance.instance_count);
        let cache_addresses = spec.master_caches.as_ref().map(|caches| {
            let hosts = [&caches.host_addresses, &caches.host_addresses_master_caches];
            let hosts = hosts.into_iter().find(|hosts| !hosts.is_empty()).map_or(&[][..], Vec::as_slice);
            addresses(&naming.of(Component::MasterCache, ""), hosts, caches.instance.instance_count)
        });
        let cypress_proxies = spec.cypress_proxies.as_ref().filter(|proxies| !proxies.disable);
        Cluster {
            naming,
            at,
            common: &spec.common,
            spec: Some(spec),
            primary,
            secondaries,
            cache_addresses: cache_addresses.unwrap_or_default(),
            discovery_addresses: pods(Component::Discovery, &spec.discovery),
            cypress_proxy_addresses: cypress_proxies
                .map_or_else(Vec::new, |proxies| pods(Component::CypressProxy, &proxies.instance)),
            data_node_count: spec.data_nodes.iter().fold(0, |sum, it| it.instance.instance_count.saturating_add(sum)),
            servers,
        }
    }

    /// `remote` is `None` if it is missing or broken, which is reported.
    pub fn remote(
        naming: Naming<'s>,
        common: &'s CommonSpec,
        role: Role<'s>,
        remote: Option<&RemoteYtsaurusSpec>,
        at: Place<'a>,
    ) -> Cluster<'a, 's> {
        let cell =
            |tag, hosts: &[String]| Cell { tag, addresses: addresses(&naming.of(Component::Master, ""), hosts, 0) };
        let of_connection = |it: &CellConnection| cell(it.cell_tag, &it.host_addresses);
        let primary = remote.map_or_else(
            || cell(1, &[]),
            |remote| match &remote.primary_master {
                Some(connection) => of_connection(connection),
                None => cell(remote.cell_tag.unwrap_or_default(), &remote.host_addresses),
            },
        );
        let caches = remote.map_or(&[][..], |remote| {
            remote.master_caches.as_ref().map_or(&remote.host_addresses_master_caches, |it| &it.host_addresses)
        });
        Cluster {
            naming,
            at,
            common,
            spec: None,
            primary,
            secondaries: remote.iter().flat_map(|remote| &remote.secondary_masters).map(of_connection).collect(),
            cache_addresses: addresses(&naming.of(Component::MasterCache, ""), caches, 0),
            discovery_addresses: Vec::new(),
            cypress_proxy_addresses: Vec::new(),
            data_node_count: 0,
            servers: vec![Server::new(naming.of(role.component(), role.group()), role, common, false, at)],
        }
    }

    /// The names of a component's default group.
    pub fn names(&self, component: Component) -> Names<'s> {
        self.naming.of(component, "")
    }

    pub fn servers_of(&self, component: Component) -> impl Iterator<Item = &Server<'a, 's>> {
        self.servers.iter().filter(move |server| server.names.component == component)
    }

    pub fn is_on_host_network(&self, server: &Server<'_, '_>) -> bool {
        server.instance.pod.host_network.or_else(|| self.spec?.pod.host_network) == Some(true)
    }

    /// The CRD defaults the field in each component that is written, so the cluster's counts only for one that is not.
    pub fn has_full_host_name(&self, server: &Server<'_, '_>) -> bool {
        let is_written = server.at.node.is_some_and(|node| node.is_map());
        self.spec.filter(|_| !is_written).map_or(&server.instance.pod, |spec| &spec.pod).set_hostname_as_fqdn
    }

    /// The default HTTP proxies by their `-lb` Service, as `[https://]HOST[:PORT]`.
    pub fn http_proxy_address(&self) -> String {
        self.http_address(&self.names(Component::HttpProxy).balancer())
    }

    /// The same, by their headless Service.
    pub fn http_proxy_headless_address(&self) -> String {
        self.http_address(&self.names(Component::HttpProxy).service())
    }

    fn http_address(&self, service: &str) -> String {
        let proxies = self.spec.iter().flat_map(|spec| &spec.http_proxies).find(|it| it.role == DEFAULT_GROUP);
        let (scheme, usual, port) = if self.common.features.http_proxy_have_https_address {
            ("https://", 443, proxies.map(|it| it.https_port))
        } else {
            ("", 80, proxies.map(|it| it.http_port))
        };
        let port = port.filter(|port| *port != usual).map_or_else(String::new, |port| format!(":{port}"));
        format!("{scheme}{}{port}", self.names(Component::HttpProxy).host_of(service))
    }
}

/// The hosts if there are any, and else the pods.
fn addresses(names: &Names<'_>, hosts: &[String], count: i32) -> Vec<String> {
    if hosts.is_empty() {
        return names.pod_addresses(count);
    }
    hosts.iter().map(|host| format!("{host}:{}", names.component.traits().rpc_port)).collect()
}

fn local_servers<'a, 's>(naming: Naming<'s>, spec: &'s YtsaurusSpec, at: Place<'a>) -> Vec<Server<'a, 's>> {
    fn each<'a, 's, T>(
        list: &'s [T],
        at: Place<'a>,
        role: fn(&'s T) -> Role<'s>,
    ) -> impl Iterator<Item = (Role<'s>, Place<'a>)> {
        list.iter().enumerate().map(move |(index, group)| (role(group), at.index(index)))
    }
    let plain = |component, instance: &'s Option<Box<InstanceSpec>>, key| {
        instance.as_ref().map(|instance| (Role::Plain(component, instance), at.key(key)))
    };
    let mut roles = vec![(Role::Master(&spec.primary_masters), at.key("primaryMasters"))];
    roles.extend(each(&spec.secondary_masters, at.key("secondaryMasters"), Role::Master));
    roles.push((Role::Plain(Component::Discovery, &spec.discovery), at.key("discovery")));
    roles.extend(spec.master_caches.as_ref().map(|it| (Role::MasterCache(it), at.key("masterCaches"))));
    roles.extend(each(&spec.http_proxies, at.key("httpProxies"), Role::HttpProxy));
    roles.extend(each(&spec.rpc_proxies, at.key("rpcProxies"), Role::RpcProxy));
    roles.extend(each(&spec.tcp_proxies, at.key("tcpProxies"), Role::TcpProxy));
    roles.extend(each(&spec.kafka_proxies, at.key("kafkaProxies"), Role::KafkaProxy));
    roles.extend(each(&spec.data_nodes, at.key("dataNodes"), Role::DataNode));
    roles.extend(each(&spec.exec_nodes, at.key("execNodes"), Role::ExecNode));
    roles.extend(each(&spec.tablet_nodes, at.key("tabletNodes"), Role::TabletNode));
    roles.extend(plain(Component::Scheduler, &spec.schedulers, "schedulers"));
    roles.extend(plain(Component::ControllerAgent, &spec.controller_agents, "controllerAgents"));
    roles.extend(plain(Component::QueryTracker, &spec.query_trackers, "queryTrackers"));
    roles.extend(spec.yql_agents.as_ref().map(|it| (Role::YqlAgent(it), at.key("yqlAgents"))));
    roles.extend(plain(Component::QueueAgent, &spec.queue_agents, "queueAgents"));
    let cypress_proxies = spec.cypress_proxies.as_ref();
    roles.extend(
        cypress_proxies.map(|it| (Role::Plain(Component::CypressProxy, &it.instance), at.key("cypressProxies"))),
    );
    roles.extend(plain(Component::BundleController, &spec.bundle_controller, "bundleController"));
    roles.extend(plain(Component::TabletBalancer, &spec.tablet_balancers, "tabletBalancers"));

    let server = |(role, at): (Role<'s>, Place<'a>)| {
        let names = match role {
            Role::Master(cell) if !std::ptr::eq(cell, &spec.primary_masters) => {
                naming.of(Component::Master, &cell.connection.cell_tag.to_string())
            }
            _ => naming.of(role.component(), role.group()),
        };
        Server::new(names, role, &spec.common, true, at)
    };
    roles.into_iter().map(server).collect()
}
