//! Builds the TLS settings of both ends of a connection from `nativeTransport` and `caBundle`.

use serde::Serialize;

use super::unless_empty;
use crate::k8s::path;
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::spec::{CommonSpec, RpcTransport};

/// Where to read a certificate or key.
#[derive(Clone, Serialize)]
pub(super) struct Pem {
    /// Tried first. Jobs see none of the pod's mounts, and get their keys in the secure vault.
    pub environment_variable: Option<String>,
    pub file_name: String,
}

impl Pem {
    fn file(folder: &str, name: &str) -> Pem {
        Pem { environment_variable: None, file_name: path::join(folder, name) }
    }

    pub fn certificate(secret: &str) -> Pem {
        Pem::file(secret, "tls.crt")
    }

    pub fn key(secret: &str) -> Pem {
        Pem::file(secret, "tls.key")
    }
}

/// One end of YTsaurus's own protocol.
#[derive(Clone, Default, Serialize)]
pub(super) struct Bus<'c> {
    encryption_mode: Option<&'static str>,
    verification_mode: Option<&'static str>,
    peer_alternative_host_name: Option<&'c str>,
    pub ca: Option<Pem>,
    pub cert_chain: Option<Pem>,
    pub private_key: Option<Pem>,
}

impl Bus<'_> {
    /// An RPC proxy's end towards its users, who show no certificate.
    pub fn public(transport: &RpcTransport) -> Option<Bus<'static>> {
        transport.tls_secret.as_ref().map(|_| Bus {
            encryption_mode: encryption(transport.tls_required),
            cert_chain: Some(Pem::certificate(paths::RPC_SECRET)),
            private_key: Some(Pem::key(paths::RPC_SECRET)),
            ..Bus::default()
        })
    }
}

fn encryption(is_required: bool) -> Option<&'static str> {
    Some(if is_required { "required" } else { "optional" })
}

const CA: &str = "YT_BUS_CA_BUNDLE";
const CLIENT_CERTIFICATE: &str = "YT_BUS_CLIENT_CERTIFICATE";
const CLIENT_KEY: &str = "YT_BUS_CLIENT_PRIVATE_KEY";
const SERVER_CERTIFICATE: &str = "YT_BUS_SERVER_CERTIFICATE";
const SERVER_KEY: &str = "YT_BUS_SERVER_PRIVATE_KEY";

/// The certificates and keys that a process has.
#[derive(Clone, Copy)]
pub(super) struct Keyring<'c> {
    transport: Option<&'c RpcTransport>,
    has_ca_bundle: bool,
    has_vault: bool,
}

impl<'c> Keyring<'c> {
    /// For a process in the pod.
    pub fn mounted(common: &CommonSpec, transport: Option<&'c RpcTransport>) -> Keyring<'c> {
        Keyring { transport, has_ca_bundle: common.ca_bundle.is_some(), has_vault: false }
    }

    /// For a process that may run as a job.
    pub fn with_vault(self) -> Keyring<'c> {
        Keyring { has_vault: true, ..self }
    }

    /// Each mounted file, under its name in the vault.
    pub fn files(self) -> impl Iterator<Item = (&'static str, Pem)> {
        let has_client = self.transport.is_some_and(|it| it.tls_client_secret.is_some());
        let all = [
            (CA, self.has_ca_bundle, Pem::file(paths::CA_BUNDLE, paths::CA_BUNDLE_FILE)),
            (CLIENT_CERTIFICATE, has_client, Pem::certificate(paths::BUS_CLIENT_SECRET)),
            (CLIENT_KEY, has_client, Pem::key(paths::BUS_CLIENT_SECRET)),
            (SERVER_CERTIFICATE, self.is_on(), Pem::certificate(paths::BUS_SECRET)),
            (SERVER_KEY, self.is_on(), Pem::key(paths::BUS_SECRET)),
        ];
        all.into_iter().filter(|(_, is_mounted, _)| *is_mounted).map(|(name, _, pem)| (name, pem))
    }

    /// Without a server's certificate, the rest of `nativeTransport` counts for nothing.
    pub fn is_on(self) -> bool {
        self.transport.is_some_and(|it| it.tls_secret.is_some())
    }

    pub fn client(self) -> Option<Bus<'c>> {
        let transport = self.transport.filter(|_| self.is_on())?;
        let is_strict = transport.tls_required || !transport.tls_insecure;
        Some(self.bus(is_strict, is_strict, [CLIENT_CERTIFICATE, CLIENT_KEY]))
    }

    pub fn server(self) -> Option<Bus<'c>> {
        let transport = self.transport?;
        let verifies = transport.tls_required && !transport.tls_insecure;
        Some(self.bus(transport.tls_required, verifies, [SERVER_CERTIFICATE, SERVER_KEY]))
    }

    fn bus(self, is_required: bool, verifies: bool, [certificate, key]: [&str; 2]) -> Bus<'c> {
        let system = || Pem::file(paths::CA_ROOT_BUNDLE, paths::CA_ROOT_BUNDLE_FILE);
        let peer = self.transport.filter(|_| verifies).map(|it| it.tls_peer_alternative_host_name.as_str());
        Bus {
            encryption_mode: encryption(is_required),
            verification_mode: Some(if verifies { "full" } else { "none" }),
            peer_alternative_host_name: peer.and_then(unless_empty),
            ca: verifies.then(|| self.pem(CA).unwrap_or_else(system)),
            cert_chain: self.pem(certificate),
            private_key: self.pem(key),
        }
    }

    fn pem(self, name: &str) -> Option<Pem> {
        let (_, pem) = self.files().find(|(other, _)| *other == name)?;
        Some(Pem { environment_variable: self.has_vault.then(|| format!("YT_SECURE_VAULT_{name}")), ..pem })
    }
}
