//! Says where things are mounted, for the pods that mount them and the configs that name them.

/// A server's finished config, in a volume that its pod can write to.
pub(super) const CONFIG: &str = "/config";
/// Its ConfigMap, with placeholders still in it.
pub(super) const CONFIG_TEMPLATE: &str = "/config_template";
pub(super) const CLIENT_FILE: &str = "client.yson";

pub(super) const HTTPS_SECRET: &str = "/tls/https_secret";
pub(super) const RPC_SECRET: &str = "/tls/rpc_secret";
pub(super) const BUS_SECRET: &str = "/tls/bus_secret";
pub(super) const BUS_CLIENT_SECRET: &str = "/tls/bus_client_secret";
pub(super) const CA_BUNDLE: &str = "/tls/ca_bundle";
pub(super) const CA_BUNDLE_FILE: &str = "ca.crt";
pub(super) const CA_ROOT_BUNDLE: &str = "/etc/ssl/certs";
pub(super) const CA_ROOT_BUNDLE_FILE: &str = "ca-certificates.crt";

pub(super) const CONTAINERD_CONFIG: &str = "/config/containerd";
pub(super) const CONTAINERD_FILE: &str = "containerd.toml";
pub(super) const CRIO_CONFIG: &str = "/config/crio";
pub(super) const CRIO_FILE: &str = "crio.conf";
pub(super) const PULL_SECRET: &str = "/config/image-pull-secret";
pub(super) const PULL_SECRET_FILE: &str = "config.json";

pub(super) const TIMBERTRUCK_CONFIG: &str = "/etc/timbertruck";
