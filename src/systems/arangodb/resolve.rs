//! Fills in an ArangoDeployment's defaults, and names its members.

use std::mem::take;
use std::time::Duration;

use super::image::Image;
use super::members::{Member, Stated};
use super::names::{self, Names, Role};
use super::spec::{Addressing, Architecture, DatabaseSpec, Engine, Environment, GroupSpec, MetricsMode, Mode};
use super::{codes, duration, upgrade};
use crate::diagnostic::{Problem, Span, codes as shared};
use crate::input::Place;
use crate::input::limits::Limit;
use crate::k8s::given;
use crate::model::{Context, Options};

/// Every member's options name every agent.
const MOST_AGENTS: usize = 99;

pub(super) struct Cluster<'a> {
    pub names: Names<'a>,
    pub at: Place<'a>,
    pub options: &'a Options,
    /// Less the groups that are in `groups`.
    pub spec: DatabaseSpec,
    pub image: Image,
    /// For the time of one upgrade, the coordinators' waves come before the DB-Servers'.
    pub coordinators_go_first: bool,
    pub operator_image: &'a str,
    /// The Secrets' names. Without one, there is no authentication, TLS, encryption or password.
    pub jwt: Option<String>,
    pub ca: Option<String>,
    pub encryption_key: Option<String>,
    pub root_password: Option<String>,
    pub exporter_token: Option<String>,
    pub certificate_life: Option<Duration>,
    /// In the order in which they start. None is empty.
    pub groups: Vec<Group<'a>>,
}

pub(super) struct Group<'a> {
    pub role: Role,
    pub spec: Box<GroupSpec>,
    pub at: Place<'a>,
    pub members: Vec<Member>,
}

impl<'a> Cluster<'a> {
    pub fn resolve(cx: &mut Context<'a, '_>, mut spec: DatabaseSpec, at: Place<'a>) -> Option<Cluster<'a>> {
        let names = Names { deployment: &cx.document.name, namespace: &cx.document.namespace };
        let stated = Stated::read(cx, spec.mode);
        let (mut groups, mut total) = (Vec::new(), 0);
        for &role in Role::of(spec.mode) {
            let own = take(match role {
                Role::Agent => &mut spec.agents,
                Role::Single => &mut spec.single,
                Role::DbServer => &mut spec.dbservers,
                Role::Coordinator => &mut spec.coordinators,
            });
            let at = at.key(role.key());
            let count = count(cx, &spec, role, &own, at);
            total += count;
            if let Some(problem) = too_many(cx, role, count, total, at.key("count").span) {
                cx.add(problem);
                return None;
            }
            groups.push(Group { role, spec: own, at, members: stated.members(cx, names, role, count) });
        }

        let unless_none = |name: &Option<String>, suffix| match given(name) {
            Some("None") => None,
            name => Some(name.map_or_else(|| names.with(suffix), str::to_owned)),
        };
        let (jwt, ca) = (unless_none(&spec.auth.jwt_secret_name, "jwt"), unless_none(&spec.tls.ca_secret_name, "ca"));
        let exporter_token = (spec.metrics.enabled && jwt.is_some()).then(|| {
            let name = given(&spec.metrics.authentication.jwt_token_secret_name);
            name.map_or_else(|| names.with("exporter-jwt-token"), str::to_owned)
        });
        let root_password = match spec.bootstrap.password_secret_names.get("root").map(String::as_str) {
            None | Some("" | "None") => None,
            Some("Auto") => Some(names.root_password()),
            Some(name) => Some(name.to_owned()),
        };
        if let Some(span) = stated.status {
            warn_of_takeover(cx, &stated, span, ca.is_some());
        }
        let image = Image::resolve(cx, &spec, at);
        Some(Cluster {
            names,
            at,
            options: cx.options,
            coordinators_go_first: upgrade::coordinators_go_first(cx, spec.mode, &image),
            image,
            operator_image: cx.image(names::OPERATOR_IMAGE, names::DEFAULT_OPERATOR_IMAGE),
            certificate_life: ca.as_ref().and_then(|_| duration::read(cx, &spec.tls.ttl, at.key("tls"), "ttl")),
            encryption_key: given(&spec.rocksdb.encryption.key_secret_name).map(str::to_owned),
            jwt,
            ca,
            root_password,
            exporter_token,
            groups,
            spec,
        })
    }

    pub fn is_production(&self) -> bool {
        self.spec.environment == Environment::Production
    }

    pub fn wants_arm(&self) -> bool {
        matches!(self.spec.architecture.first(), Some(Architecture::Arm64))
    }

    pub fn agents(&self) -> &[Member] {
        self.groups.iter().find(|group| group.role == Role::Agent).map_or(&[], |group| &group.members)
    }

    /// The coordinators, or the single servers.
    pub fn serving(&self) -> &Group<'a> {
        self.groups.last().expect("every mode has a group")
    }

    pub fn has_exporter(&self) -> bool {
        self.spec.metrics.enabled && self.spec.metrics.mode != Some(MetricsMode::Internal)
    }

    pub fn has_sni(&self) -> bool {
        self.ca.is_some() && self.image.is_enterprise
    }

    pub fn engine(&self) -> &'static str {
        match self.spec.storage_engine {
            Engine::RocksDb => "rocksdb",
            Engine::MmFiles => "mmfiles",
        }
    }

    pub fn scheme(&self) -> &'static str {
        if self.ca.is_some() { "ssl" } else { "tcp" }
    }

    /// `host`, under `ClusterDomain` if that is set.
    pub fn in_domain(&self, host: String) -> String {
        match given(&self.spec.cluster_domain) {
            Some(domain) => format!("{host}.{domain}"),
            None => host,
        }
    }

    /// By which the others call `member`. It has 8529 whatever the group's `port`, as in `createArangodArgs`.
    pub fn address(&self, member: &Member) -> String {
        let host = match self.spec.communication_method {
            Some(Addressing::Dns | Addressing::HeadlessDns) => self.in_domain(self.names.service_host(&member.name)),
            Some(Addressing::ShortDns) => member.name.clone(),
            _ => self.in_domain(self.names.pod_host(&member.name)),
        };
        format!("{}://{host}:{}", self.scheme(), names::SERVER_PORT)
    }
}

impl Group<'_> {
    pub fn port(&self) -> u16 {
        self.spec.port.unwrap_or(names::SERVER_PORT)
    }
}

/// At least 1, even after an error.
fn count(cx: &mut Context<'_, '_>, spec: &DatabaseSpec, role: Role, group: &GroupSpec, at: Place<'_>) -> usize {
    let is_production = spec.environment == Environment::Production;
    let (usual, least) = match role {
        Role::Single if spec.mode == Mode::Single => (1, 1),
        Role::Single => (2, 2),
        Role::DbServer => (3, 2),
        Role::Agent => (3, if is_production { 3 } else { 1 }),
        Role::Coordinator => (3, if is_production { 2 } else { 1 }),
    };
    let count = group.count.filter(|count| *count != 0).unwrap_or(usual);
    if group.count == Some(0) {
        let message = format!("`{}.count` is 0, which means the default of {usual} members", role.key());
        cx.flag(shared::NO_EFFECT, at.key("count"), message, "write the number that you want, or remove it");
    }
    let (min, max) = (group.min_count.unwrap_or(1), group.max_count.unwrap_or(i32::MAX));
    let fault = if count < least {
        let reason = if is_production { "in `Production`" } else { "in this mode" };
        Some(("count", format!("{reason} there must be at least {least}")))
    } else if count > 1 && spec.mode == Mode::Single {
        Some(("count", "the mode `Single` has one server".to_owned()))
    } else if count < min {
        Some(("minCount", format!("`minCount` is {min}")))
    } else {
        (count > max).then(|| ("maxCount", format!("`maxCount` is {max}")))
    };
    if let Some((key, reason)) = fault {
        let message = format!("`{}.count` cannot be {count}: {reason}", role.key());
        cx.flag(shared::INVALID_VALUE, at.key(key), message, "change `count`, or the setting that limits it");
    }
    usize::try_from(count).unwrap_or(1)
}

fn too_many(cx: &Context<'_, '_>, role: Role, count: usize, total: usize, span: Span) -> Option<Problem> {
    if let Some(limit) = Limit::of_members(cx.document, total) {
        return Some(limit.passed(span));
    }
    (role == Role::Agent && count > MOST_AGENTS).then(|| {
        let message = format!("the agency is over the limit of {MOST_AGENTS} members");
        Problem::new(shared::LIMIT, span, message, "3 or 5 agents are enough for a cluster of any size")
    })
}

fn warn_of_takeover(cx: &mut Context<'_, '_>, stated: &Stated<'_>, span: Span, has_tls: bool) {
    let message = "the members' IDs come from `status`; if that is removed, they get new IDs and empty disks";
    let hint = format!("keep them in the annotation `{}: {:.4096}`", names::MEMBER_IDS, stated.listed());
    cx.add(Problem::new(codes::IDS_FROM_STATUS, span, message, hint));
    if has_tls {
        let message = "the operator's certificates last 109 days by default, and nothing renews them now";
        let hint = "renew each certificate with `offprint secrets --renew MEMBER-tls-keyfile`";
        cx.add(Problem::new(codes::SHORT_CERTIFICATES, span, message, hint));
    }
}
