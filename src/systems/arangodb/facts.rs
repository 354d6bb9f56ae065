//! States which changes to a cluster's members are dangerous.

use super::names::Role;
use super::resolve::Cluster;
use super::secrets::TOKEN;
use super::spec::Mode;
use super::volumes::ENCRYPTION_PATH;
use super::{codes, upgrade};
use crate::k8s::strings;
use crate::model::{Fact, KEY_SECRET, Lookup, Procedure, Rule, StatedVersion};

pub(super) const EMPTY_AGENT: &str = "arangodb-empty-failed-agent";

/// What holds for every member.
pub(super) fn of_cluster(cluster: &Cluster<'_>) -> Vec<Fact> {
    let (spec, image) = (&cluster.spec, &cluster.image);
    let switch = |is_on: bool| if is_on { "on" } else { "off" };
    let mut facts = vec![
        Fact::new(codes::BARE_PODS, Rule::ReplacesPods),
        Fact::fixed(codes::IMMUTABLE, "mode", spec.mode.name()),
        Fact::fixed_in(codes::IMMUTABLE, "storageEngine", Lookup::argument("--server.storage-engine")),
        Fact::fixed(codes::IMMUTABLE, "disableIPv6", spec.disable_ipv6),
        Fact::fixed_in(codes::IMMUTABLE, "authentication", Lookup::argument("--server.authentication")),
        Fact::fixed(codes::IMMUTABLE, "encryption", switch(cluster.encryption_key.is_some())),
        Fact::fixed(codes::EDITION, "edition", if image.is_enterprise { "enterprise" } else { "community" }),
    ];
    if let Some(secret) = &cluster.encryption_key {
        let key = Lookup::File { path: format!("{ENCRYPTION_PATH}/key") };
        facts.push(Fact::fixed(codes::ENCRYPTION_KEY, KEY_SECRET, secret));
        facts.push(Fact::credential(codes::ENCRYPTION_KEY, "the encryption key", key));
    }
    if let Some(secret) = &cluster.jwt {
        let token = Lookup::Secret { name: secret.clone(), key: TOKEN.to_owned() };
        facts.push(Fact::fixed(codes::NEW_JWT, "jwtSecretName", secret));
        facts.push(Fact::credential(codes::NEW_JWT, "the JWT secret", token));
    }
    if spec.mode != Mode::Single {
        let agents = Vec::from_iter(cluster.agents().iter().map(|agent| agent.id.as_str()));
        facts.push(Fact::fixed(codes::AGENCY, "agents", agents.join(",")));
    }
    let stated = StatedVersion { image: image.reference.clone(), version: image.version.to_string() };
    let version = Lookup::Tag { stated: image.is_stated.then_some(stated) };
    let rules = [
        (codes::VERSION_STEP, Rule::Version { value: String::new(), after: Vec::new(), ends: Vec::new() }),
        (codes::DOWNGRADE, Rule::NoDowngrade { value: String::new() }),
        (codes::NEEDS_UPGRADE, Rule::DataVersion { value: String::new(), upgrades: spec.upgrade.auto_upgrade }),
    ];
    facts.extend(rules.map(|(code, rule)| Fact::new(code, rule).found_in(version.clone())));
    facts
}

/// What holds for the members of one role. `of_login` is for those that clients reach.
pub(super) fn of_role(cluster: &Cluster<'_>, role: Role, of_login: &[Fact]) -> Vec<Fact> {
    let mut facts = if role.serves_clients() { of_login.to_vec() } else { Vec::new() };
    if cluster.spec.mode != Mode::Single {
        let option = if role == Role::Agent { "--agency.my-address" } else { "--cluster.my-address" };
        facts.push(Fact::fixed_in(codes::ADDRESS, "address", Lookup::argument(option)));
    }
    if role.has_data() {
        let code = if role == Role::DbServer { codes::DRAIN_FIRST } else { codes::MEMBER_REMOVED };
        let mut holds_data = Fact::new(code, Rule::HoldsData);
        if role == Role::DbServer {
            holds_data = holds_data.covered_by(Procedure::Drain, "moves the shards off {} first");
        }
        facts.extend([
            holds_data,
            Fact::fixed_in(code, "replicas", Lookup::Replicas),
            Fact::data(codes::DATA_MOVED, Some(codes::DATA_MOVED), Lookup::argument("--database.directory")),
            Fact::new(codes::NEW_ID, Rule::KeepsName { set: role.name() }),
        ]);
    }
    if role == Role::Agent && cluster.agents().len() > 1 {
        let labels = Vec::from_iter(cluster.names.role_labels(role).iter().map(|(key, it)| format!("{key}={it}")));
        let variables = strings([("SELECTOR", &labels.join(","))]);
        facts.push(Fact::new(codes::AGENCY, Rule::Script { name: EMPTY_AGENT, variables }));
    }
    if role == Role::DbServer {
        // `removeServer` leaves a drained server's ID in `CleanedServers`, and no shard is ever put on such a one.
        let unused = Fact::new(codes::REUSED_ID, Rule::NeedsUnusedName { set: role.name() });
        facts.push(unused.covered_by(Procedure::Drain, "lets {} take shards, even if it was drained before"));
    }
    facts.extend(upgrade::facts(cluster, role));
    if role == Role::Single && cluster.spec.mode == Mode::ActiveFailover {
        facts.push(Fact::new(codes::FAILOVER, Rule::Standby));
    }
    facts
}
