//! Builds the configs of strawberry's controller and of the Job that prepares the cluster for it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::connection::{Resolver, cluster_keyring};
use super::tls::Bus;
use super::{File, unless_empty};
use crate::formats::yson::Format;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::spec::{CommonSpec, StrawberrySpec};

const ROOT: &str = "//sys/strawberry";
const CHYT: &str = "chyt";

#[derive(Serialize)]
struct Config<'c> {
    location_proxies: [&'c str; 1],
    strawberry: Agent,
    controllers: BTreeMap<&'c str, Controller<'c>>,
    http_api_endpoint: &'static str,
    http_location_aliases: BTreeMap<&'c str, [&'c str; 1]>,
    http_controller_mappings: BTreeMap<String, &'c str>,
}

#[derive(Serialize)]
struct Agent {
    root: &'static str,
    stage: &'static str,
    robot_username: &'static str,
}

/// Only CHYT's has any settings.
#[derive(Default, Serialize)]
struct Controller<'c> {
    address_resolver: Option<Resolver>,
    bus_server: Option<Bus<'c>>,
    secure_vault_files: Option<BTreeMap<&'static str, String>>,
}

impl Controller<'_> {
    /// Cliques run as jobs, and get the controller's files through the vault.
    fn chyt(common: &CommonSpec) -> Controller<'_> {
        let keyring = cluster_keyring(common);
        Controller {
            address_resolver: Some(Resolver::of(common)),
            bus_server: keyring.with_vault().server(),
            secure_vault_files: unless_empty(keyring.files().map(|(name, pem)| (name, pem.file_name)).collect()),
        }
    }
}

#[derive(Serialize)]
struct Setup<'c> {
    proxy: String,
    strawberry_root: &'static str,
    families: Vec<&'c str>,
}

fn families(spec: &StrawberrySpec) -> Vec<&str> {
    spec.controller_families
        .as_ref()
        .map_or_else(|| vec![CHYT, "jupyt"], |all| all.iter().map(String::as_str).collect())
}

pub(in super::super) fn strawberry(cluster: &Cluster<'_, '_>, spec: &StrawberrySpec) -> Vec<File> {
    let (proxy, families) = (cluster.http_proxy_address(), families(spec));
    let fallback = spec.default_route_family.as_deref().unwrap_or(CHYT);
    let host = |family: &str, domain| if family == fallback { "*".to_owned() } else { format!("{family}.{domain}") };
    let controller = |family| if family == CHYT { Controller::chyt(cluster.common) } else { Controller::default() };
    let config = Config {
        location_proxies: [&proxy],
        strawberry: Agent { root: ROOT, stage: "production", robot_username: "robot-strawberry-controller" },
        controllers: families.iter().map(|family| (*family, controller(*family))).collect(),
        http_api_endpoint: ":80",
        http_location_aliases: BTreeMap::from([(proxy.as_str(), [cluster.naming.cluster])]),
        http_controller_mappings: match &spec.external_proxy {
            Some(domain) => families.iter().map(|family| (host(family, domain), *family)).collect(),
            None => BTreeMap::from([("*".to_owned(), fallback)]),
        },
    };
    vec![File::new("strawberry-controller.yson", Format::Yson, &config)]
}

pub(in super::super) fn strawberry_init(cluster: &Cluster<'_, '_>, spec: &StrawberrySpec) -> File {
    let setup = Setup { proxy: cluster.http_proxy_address(), strawberry_root: ROOT, families: families(spec) };
    File::new("chyt-init-cluster.yson", Format::Yson, &setup)
}
