//! Describes the CA and the certificates that `secrets` mints, as the operator's annotations ask for them.

mod subject;

use std::collections::BTreeMap;
use std::time::SystemTime;

use super::kibana;
use super::names::{CA_KEY, Names};
use super::resolve::{Cluster, annotation};
use crate::diagnostic::{Span, codes, quoted};
use crate::formats::x509::{Authority, Key};
use crate::input::Document;
use crate::k8s::names::DNS_SUBDOMAIN;
use crate::model::{Context, NeededSecret, Random, SecretData};
use subject::{CA_KEYS, Subject, mint_authority};

const MANAGEMENT: &str = "logging.openshift.io/elasticsearch-cert-management";
/// Followed by a Secret's name. The value is the common name of a client.
const CLIENT_PREFIX: &str = "logging.openshift.io/elasticsearch-cert.";

/// What Go's `ParseBool` takes.
const TRUE: [&str; 6] = ["1", "t", "T", "TRUE", "true", "True"];
const FALSE: [&str; 6] = ["0", "f", "F", "FALSE", "false", "False"];

const NODE: &str = "elasticsearch";
const SERVER: &str = "logging-es";
const KIBANA_SERVER: &str = "kibana-internal";
const TLS_KEYS: [&str; 2] = ["tls.crt", "tls.key"];

/// What one Secret holds, by key.
#[derive(Default)]
struct Contents {
    /// With the keys of the certificate and of its private key.
    leaves: Vec<(Subject, [&'static str; 2])>,
    ca: Option<&'static str>,
    session_secret: Option<&'static str>,
}

pub(super) fn are_managed(cluster: &Document) -> bool {
    annotation(cluster, MANAGEMENT).is_some_and(|(value, _)| TRUE.contains(&value))
}

pub(super) fn of_cluster(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let (document, names) = (cx.document, cluster.names);
    let clients = clients(cx, names);
    let Some((value, at)) = annotation(document, MANAGEMENT) else { return };
    if !are_managed(document) {
        if !FALSE.contains(&value) {
            let message =
                format!("{} is read as false, so `offprint secrets` generates no certificates", quoted(value));
            cx.flag(codes::NO_EFFECT, at, message, r#"write `"true"` or `"false"`"#);
        }
        return;
    }
    cx.secrets.push(NeededSecret::new(names.metadata(&signing(names)), at.span, |random, now, _| {
        mint_authority(random, now)
    }));
    let leaves = [
        (NODE, ["elasticsearch.crt", "elasticsearch.key"]),
        (SERVER, ["logging-es.crt", "logging-es.key"]),
        ("system.admin", ["admin-cert", "admin-key"]),
    ];
    let leaves = leaves.map(|(name, keys)| (subject(names, name), keys)).into();
    cx.secrets.push(signed(names, names.cluster, at.span, Contents { leaves, ca: Some(CA_KEY), session_secret: None }));
    if !cluster.is_on_openshift {
        let name = names.metrics();
        let subject = Subject { hosts: vec![name.clone(), names.host(&name)], ..Subject::client(&name) };
        cx.secrets.push(signed(
            names,
            &name,
            at.span,
            Contents { leaves: vec![(subject, TLS_KEYS)], ..Contents::default() },
        ));
    }
    for (secret, (common_name, span)) in clients {
        let leaves = vec![(subject(names, common_name), TLS_KEYS)];
        cx.secrets.push(signed(
            names,
            secret,
            span,
            Contents { leaves, ca: Some("ca-bundle.crt"), session_secret: None },
        ));
    }
}

pub(super) fn of_kibana(cx: &mut Context<'_, '_>, names: Names<'_>) {
    let client = vec![(subject(names, "system.logging.kibana"), ["cert", "key"])];
    let server = vec![(subject(names, KIBANA_SERVER), ["server-cert", "server-key"])];
    let secrets = [
        (kibana::NAME, Contents { leaves: client, ca: Some("ca"), session_secret: None }),
        (kibana::PROXY_SECRET, Contents { leaves: server, ca: None, session_secret: Some("session-secret") }),
    ];
    let at = cx.document.name_span();
    cx.secrets.extend(secrets.map(|(name, contents)| signed(names, name, at, contents)));
}

fn signing(names: Names<'_>) -> String {
    format!("signing-{}", names.cluster)
}

/// By Secret, the common name that an annotation asks for, and where.
fn clients<'a>(cx: &mut Context<'a, '_>, names: Names<'_>) -> BTreeMap<&'a str, (&'a str, Span)> {
    let document = cx.document;
    let own = [names.cluster.to_owned(), signing(names), names.metrics(), names.metrics_token()];
    let has_kibana = !cx.input.in_namespace(super::GROUP, super::KIBANA, names.namespace).is_empty();
    let is_taken = |name: &str| {
        own.iter().any(|it| it == name) || (has_kibana && [kibana::NAME, kibana::PROXY_SECRET].contains(&name))
    };
    let mut clients = BTreeMap::new();
    for entry in document.annotations() {
        let Some(secret) = entry.key.strip_prefix(CLIENT_PREFIX) else { continue };
        let (name, at) = (
            entry.node.text().unwrap_or_default(),
            document.place().key("metadata").key("annotations").key(&entry.key),
        );
        if !are_managed(document) {
            let message = format!("no certificate is generated for {}: certificate management is off", quoted(secret));
            cx.flag(codes::NO_EFFECT, at, message, format!(r#"set the annotation `{MANAGEMENT}: "true"`"#));
        } else if !(DNS_SUBDOMAIN.accepts)(secret) {
            cx.flag(
                codes::INVALID_NAME,
                at,
                format!("a Secret cannot be named {}", quoted(secret)),
                DNS_SUBDOMAIN.hint,
            );
        } else if is_taken(secret) {
            let message = format!("the Secret {} is already one of the cluster's own", quoted(secret));
            cx.flag(codes::DUPLICATE, at, message, "put another Secret's name at the end of the annotation's key");
        } else if name.trim().is_empty() || name.contains(char::is_control) {
            let message = format!("a certificate cannot have the common name {}", quoted(name));
            cx.flag(codes::INVALID_VALUE, at, message, "name the client, such as `system.logging.fluentd`");
        } else {
            clients.insert(secret, (name, at.span));
        }
    }
    clients
}

/// As in the operator, the common name alone decides which hosts a certificate is for.
fn subject(names: Names<'_>, common_name: &str) -> Subject {
    let service = match common_name {
        NODE => names.transport(),
        SERVER => names.cluster.to_owned(),
        KIBANA_SERVER => kibana::NAME.to_owned(),
        _ => return Subject::client(common_name),
    };
    Subject {
        hosts: vec![service.clone(), names.host(&service)],
        is_local: common_name != KIBANA_SERVER,
        is_node: common_name == NODE,
        ..Subject::client(common_name)
    }
}

fn signed(names: Names<'_>, secret: &str, origin: Span, contents: Contents) -> NeededSecret {
    let source = signing(names);
    NeededSecret {
        sources: vec![source.clone()],
        renewable: true,
        ..NeededSecret::new(names.metadata(secret), origin, move |random, now, sources| {
            let ca = Authority::read(sources[0], CA_KEYS, now)
                .map_err(|reason| format!("in {}, {reason}", quoted(&source)))?;
            contents.mint(&ca, random, now)
        })
    }
}

impl Contents {
    fn mint(&self, ca: &Authority, random: Random<'_>, now: SystemTime) -> Result<SecretData, String> {
        let mut data = SecretData::new();
        for ((subject, [certificate, private]), key) in
            self.leaves.iter().zip(Key::generate_rsa(self.leaves.len(), random)?)
        {
            data.insert((*certificate).to_owned(), subject.certificate(ca, &key, random, now)?.into_bytes());
            data.insert((*private).to_owned(), key.to_pem()?.into_bytes());
        }
        data.extend(self.ca.map(|key| (key.to_owned(), ca.pem.clone())));
        data.extend(self.session_secret.map(|key| (key.to_owned(), letters_and_digits(32, random))));
        Ok(data)
    }
}

/// Each is as likely as any other.
fn letters_and_digits(count: usize, random: Random<'_>) -> Vec<u8> {
    let byte = || {
        let mut byte = [0];
        random(&mut byte);
        byte[0]
    };
    std::iter::repeat_with(byte).filter(u8::is_ascii_alphanumeric).take(count).collect()
}
