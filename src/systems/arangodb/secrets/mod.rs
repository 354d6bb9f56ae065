//! Describes the Secrets that `secrets` and `apply` mint for an ArangoDeployment.

mod given;
mod keyfiles;
mod tokens;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::diagnostic::{Problem, Span, codes, quoted};
use crate::model::{Context, NeededSecret, Random, SecretData};

pub(super) const TOKEN: &str = "token";
pub(super) const KEYFILE: &str = "tls.keyfile";
pub(super) const PASSWORD: &str = "password";
/// In the JWT folder, the secret that a server signs with.
const ACTIVE_TOKEN: &str = "-";

/// A Secret's name, and the part of the spec that calls for it.
pub(super) struct Named {
    pub name: String,
    pub origin: Span,
}

pub(super) struct Wanted<'a> {
    pub deployment: &'a str,
    /// The namespace, labels and annotations of each Secret. Keyfiles take only the namespace.
    pub metadata: ObjectMeta,
    pub auth: Option<Auth>,
    pub tls: Option<Tls>,
    pub root_password: Option<Named>,
}

pub(super) struct Auth {
    pub jwt: Named,
    pub folder: String,
    pub exporter_token: Option<Named>,
}

pub(super) struct Tls {
    pub ca: Named,
    /// How long a keyfile is valid, if not as long as the CA.
    pub ttl: Option<Duration>,
    pub keyfiles: Vec<Keyfile>,
}

pub(super) struct Keyfile {
    pub secret: Named,
    /// Hosts, IP addresses and e-mail addresses. The first is also the common name.
    pub names: Vec<String>,
}

/// One Secret, with what to call it and the key that is read from it.
struct Stated {
    role: &'static str,
    key: &'static str,
    secret: NeededSecret,
}

/// Adds each Secret to the context, and checks those of them that the input has.
pub(super) fn state(cx: &mut Context<'_, '_>, wanted: Wanted<'_>) {
    let metadata = |name: &str| ObjectMeta { name: Some(name.to_owned()), ..wanted.metadata.clone() };
    let mut all = Vec::new();
    let mut add = |role, key, secret| all.push(Stated { role, key, secret });
    if let Some(Auth { jwt, folder, exporter_token }) = &wanted.auth {
        let mint = |random: Random<'_>, _, _: &[&SecretData]| Ok(data([(TOKEN, hex_digits(random))]));
        add("the JWT secret", TOKEN, NeededSecret::new(metadata(&jwt.name), jwt.origin, mint));
        let repeat = |source: &SecretData, _: Random<'_>, _| {
            let secret = tokens::secret_in(source)?;
            Ok(data([(TOKEN, secret), (ACTIVE_TOKEN, secret)]))
        };
        add("the JWT folder", TOKEN, derived(metadata(folder), jwt.origin, jwt, repeat));
        if let Some(token) = exporter_token {
            let sign = |source: &SecretData, _: Random<'_>, _| {
                Ok(data([(TOKEN, tokens::for_exporter(tokens::secret_in(source)?)?)]))
            };
            add("the exporter's token", TOKEN, derived(metadata(&token.name), token.origin, jwt, sign));
        }
    }
    if let Some(Tls { ca, ttl, keyfiles }) = &wanted.tls {
        let (deployment, ttl) = (wanted.deployment.to_owned(), *ttl);
        let mint = move |random: Random<'_>, now, _: &[&SecretData]| keyfiles::authority(&deployment, random, now);
        add("the CA", keyfiles::CA_KEYS[0], NeededSecret::new(metadata(&ca.name), ca.origin, mint));
        for Keyfile { secret, names } in keyfiles {
            let bare = ObjectMeta { labels: None, annotations: None, ..metadata(&secret.name) };
            let names = names.clone();
            let issue = move |source: &SecretData, random: Random<'_>, now| {
                Ok(data([(KEYFILE, keyfiles::keyfile(source, &names, ttl, random, now)?)]))
            };
            add("a member's keyfile", KEYFILE, derived(bare, secret.origin, ca, issue));
        }
    }
    if let Some(Named { name, origin }) = &wanted.root_password {
        let mint = |random: Random<'_>, _, _: &[&SecretData]| {
            Ok(data([("username", "root".to_owned()), (PASSWORD, hex_digits(random))]))
        };
        add("root's password", PASSWORD, NeededSecret::new(metadata(name), *origin, mint));
    }

    check_names(cx, &all);
    given::check(cx, &wanted, &all);
    cx.secrets.extend(all.into_iter().map(|stated| stated.secret));
}

/// A Secret that is made from `source`, and so can be made again.
fn derived(
    metadata: ObjectMeta,
    origin: Span,
    source: &Named,
    make: impl Fn(&SecretData, Random<'_>, SystemTime) -> Result<SecretData, String> + Send + Sync + 'static,
) -> NeededSecret {
    let name = source.name.clone();
    NeededSecret {
        sources: vec![name.clone()],
        renewable: true,
        ..NeededSecret::new(metadata, origin, move |random, now, sources| {
            make(sources[0], random, now).map_err(|reason| format!("in {}, {reason}", quoted(&name)))
        })
    }
}

/// One Secret may serve twice if it is given and the two uses read different keys. Minted, it has those of one.
fn check_names(cx: &mut Context<'_, '_>, all: &[Stated]) {
    let mut seen: BTreeMap<&str, &Stated> = BTreeMap::new();
    for one in all {
        let Some(first) = seen.insert(one.secret.name(), one) else { continue };
        let is_given = || given::secret(cx, one.secret.namespace(), one.secret.name()).is_some();
        if first.role == one.role || (first.key != one.key && is_given()) {
            continue;
        }
        let message = format!("the Secret {} would be both {} and {}", quoted(one.secret.name()), first.role, one.role);
        let at = if one.secret.origin == cx.document.name_span() { first } else { one };
        cx.add(Problem::new(codes::DUPLICATE, at.secret.origin, message, "give each a name of its own"));
    }
}

/// 32 random bytes as text.
fn hex_digits(random: Random<'_>) -> String {
    let mut bytes = [0; 32];
    random(&mut bytes);
    hex::encode(bytes)
}

fn data<V: Into<Vec<u8>>, const N: usize>(entries: [(&str, V); N]) -> SecretData {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()
}
