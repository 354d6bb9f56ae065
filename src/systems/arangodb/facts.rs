//! States which changes to a cluster's members are dangerous.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::names::Role;
use super::resolve::Cluster;
use super::spec::{Addressing, Mode};
use super::{codes, upgrade};
use crate::diagnostic::Code;
use crate::input::{Input, Store};
use crate::k8s::given;
use crate::model::{Fact, Rule};

/// Enough to tell that a key has changed. It shows far less of it than the pods' hash does.
const FINGERPRINT_BYTES: usize = 3;

/// What holds for every member.
pub(super) fn of_cluster(input: &Input, cluster: &Cluster<'_>) -> Vec<Fact> {
    let (spec, image) = (&cluster.spec, &cluster.image);
    let switch = |is_on: bool| if is_on { "on" } else { "off" };
    let mut facts = vec![
        Fact::new(codes::BARE_PODS, Rule::ReplacesPods),
        Fact::fixed(codes::IMMUTABLE, "mode", spec.mode.name()),
        Fact::fixed(codes::IMMUTABLE, "storageEngine", cluster.engine()),
        Fact::fixed(codes::IMMUTABLE, "disableIPv6", spec.disable_ipv6),
        Fact::fixed(codes::IMMUTABLE, "authentication", switch(cluster.jwt.is_some())),
        Fact::fixed(codes::IMMUTABLE, "encryption", switch(cluster.encryption_key.is_some())),
        Fact::fixed(codes::EDITION, "edition", if image.is_enterprise { "enterprise" } else { "community" }),
    ];
    if let Some(secret) = &cluster.encryption_key {
        facts.push(Fact::fixed(codes::ENCRYPTION_KEY, "keySecretName", secret));
        facts.extend(fingerprint(input, cluster, codes::ENCRYPTION_KEY, secret, "key"));
    }
    if let Some(secret) = &cluster.jwt {
        facts.push(Fact::fixed(codes::NEW_JWT, "jwtSecretName", secret));
        facts.extend(fingerprint(input, cluster, codes::NEW_JWT, secret, "token"));
    }
    if spec.mode != Mode::Single {
        let method = match spec.communication_method {
            None | Some(Addressing::Headless | Addressing::Ip) => "headless",
            Some(Addressing::Dns) => "dns",
            Some(Addressing::ShortDns) => "short-dns",
            Some(Addressing::HeadlessDns) => "headless-dns",
        };
        let agents = Vec::from_iter(cluster.agents().iter().map(|agent| agent.id.as_str()));
        facts.extend([
            Fact::fixed(codes::AGENCY, "agents", agents.join(",")),
            Fact::fixed(codes::ADDRESS, "communicationMethod", method),
            Fact::fixed(codes::ADDRESS, "ClusterDomain", given(&spec.cluster_domain).unwrap_or_default()),
            Fact::fixed(codes::ADDRESS, "TLS", switch(cluster.ca.is_some())),
        ]);
    }
    if image.is_known {
        let value = image.version.to_string();
        facts.extend([
            Fact::new(codes::VERSION_STEP, Rule::Version { value: value.clone(), after: Vec::new(), ends: Vec::new() }),
            Fact::new(codes::DOWNGRADE, Rule::NoDowngrade { value: value.clone() }),
            Fact::new(codes::NEEDS_UPGRADE, Rule::DataVersion { value, upgrades: spec.upgrade.auto_upgrade }),
        ]);
    }
    facts
}

/// What holds for the members of one role. `unprotected` is for those that clients reach.
pub(super) fn of_role(cluster: &Cluster<'_>, role: Role, unprotected: &Option<Fact>) -> Vec<Fact> {
    let mut facts = Vec::from_iter(unprotected.clone().filter(|_| role.serves_clients()));
    if role.has_data() {
        let code = if role == Role::DbServer { codes::DRAIN_FIRST } else { codes::MEMBER_REMOVED };
        facts.push(Fact::new(code, Rule::HoldsData));
        facts.push(Fact::new(codes::NEW_ID, Rule::KeepsName { set: role.name() }));
    }
    if role == Role::DbServer {
        // `removeServer` leaves a drained server's ID in `CleanedServers`, and no shard is ever put on such a one.
        facts.push(Fact::new(codes::REUSED_ID, Rule::NeedsUnusedName { set: role.name() }));
    }
    facts.extend(upgrade::facts(cluster, role));
    if role == Role::Single && cluster.spec.mode == Mode::ActiveFailover {
        facts.push(Fact::new(codes::FAILOVER, Rule::Standby));
    }
    facts
}

/// Of the Secret's `key`, if the input has it. Each way of making one has its own name, so that only like ones are compared.
fn fingerprint(input: &Input, cluster: &Cluster<'_>, code: Code, secret: &str, key: &str) -> Option<Fact> {
    let data = input.data(Store::Secret, cluster.names.namespace, secret)?;
    let (what, hash_key) = match (data.is_readable(), cluster.options.hash_key.as_deref()) {
        (false, _) => ("ciphertextFingerprint", &[][..]),
        (true, None) => ("secretFingerprint", &[][..]),
        (true, Some(hash_key)) => ("keyedSecretFingerprint", hash_key),
    };
    let salt = format!("{}/{}/", cluster.names.namespace, cluster.names.deployment);
    let mac = Hmac::<Sha256>::new_from_slice(hash_key).ok()?.chain_update(salt).chain_update(data.values.get(key)?);
    Some(Fact::fixed(code, what, hex::encode(&mac.finalize().into_bytes()[..FINGERPRINT_BYTES])))
}
