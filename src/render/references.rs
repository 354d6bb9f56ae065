//! Looks up the values that generated pods read. It reports what is not there.

use std::collections::BTreeMap;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::digests::Digested;
use super::reads::{Keys, Read, reads};
use crate::checks::{passed, trace};
use crate::diagnostic::{Problem, codes, quoted, suggestion};
use crate::input::{Data, Input, Store};
use crate::k8s::Resource;
use crate::k8s::custom::openshift::SERVING_CERT;
use crate::model::FEWEST_FOR_A_CORE;
use crate::model::Generated;
use crate::model::annotations::{IGNORE_KEYS, ignores, mint_id, words};
use crate::model::{Remedy, Report};
use crate::secrets::Secrets;

/// What one workload consumes: by kind, namespace and name, the digest of each value whose change
/// must restart it.
pub(super) type Consumed<'a> = BTreeMap<Identity<'a>, BTreeMap<&'a str, Digested>>;

type Identity<'a> = (Store, &'a str, &'a str);

/// A ConfigMap or Secret, generated or given. Each value is hashed once, however many pods read it.
struct Holder<'a> {
    digests: BTreeMap<&'a str, Digested>,
    ignored: &'a str,
}

impl<'a> Holder<'a> {
    fn generated(resource: &'a Resource) -> Option<Holder<'a>> {
        let Resource::ConfigMap(map) = resource else { return None };
        let binary = map.binary_data.iter().flatten().map(|(key, value)| (key.as_str(), value.0.as_slice()));
        let text = map.data.iter().flatten().map(|(key, value)| (key.as_str(), value.as_bytes()));
        let ignored = map.metadata.annotations.as_ref().and_then(|all| all.get(IGNORE_KEYS));
        let digests = binary.chain(text).map(|(key, value)| (key, Digested::public(value))).collect();
        Some(Holder { digests, ignored: ignored.map_or("", String::as_str) })
    }

    fn given(data: Data<'a>, secrets: &Secrets, report: &mut Report) -> Holder<'a> {
        let Data { document, values } = &data;
        passed::check_data(document, report);
        let list = document.annotation(IGNORE_KEYS);
        for (key, _) in words(list.and_then(|list| list.text()).unwrap_or_default()) {
            if let Some(list) = list.filter(|_| key != "*" && !values.contains_key(key)) {
                let message = format!("{} has no key {} to ignore", document.title(), quoted(key));
                report.add(document, Problem::new(codes::MISSING_KEY, list.span, message, suggest(key, values.keys())));
            }
        }
        let digests = values.keys().filter_map(|&key| Some((key, digested(&data, key, secrets)?))).collect();
        Holder { digests, ignored: list.and_then(|list| list.text()).unwrap_or_default() }
    }
}

pub(super) fn digested(data: &Data<'_>, key: &str, secrets: &Secrets) -> Option<Digested> {
    let (document, value) = (data.document, data.values.get(key)?);
    if !document.is("", "Secret") || !data.is_readable() {
        return Some(Digested::public(value));
    }
    let may_be_minted = secrets.is_needed(&document.namespace, &document.name) || mint_id(&document.root).is_some();
    Some(Digested::secret(key, value, may_be_minted))
}

/// One entry for each of `generated`.
pub(super) fn resolve<'a>(
    generated: &'a [Generated<'_>],
    input: &'a Input,
    secrets: &Secrets,
    report: &mut Report,
) -> Vec<Consumed<'a>> {
    let resources = generated.par_iter().with_min_len(FEWEST_FOR_A_CORE).map(|one| &one.object.resource);
    let own =
        resources.filter_map(|it| Some(((Store::ConfigMap, it.namespace(), it.name()), Some(Holder::generated(it)?))));
    let mut holders: HashMap<Identity, Option<Holder>> = own.collect();
    // One that is to be minted has had its own warning.
    let promised = input.promised_secrets().chain(secrets.needed());
    let promised: HashSet<(&str, &str)> = promised.chain(generated.iter().filter_map(serving_secret)).collect();

    let resolve_one = |one: &'a Generated<'_>| {
        let namespace = one.object.resource.namespace();
        // A procedure reads what the servers do.
        let is_echo = one.object.procedure().is_some() && one.patches.is_empty();
        let mut consumed = Consumed::new();
        for read in one.object.resource.pod().map(reads).unwrap_or_default() {
            let identity = (read.store, namespace, read.name);
            let holder = holders.entry(identity).or_insert_with(|| {
                input.data(read.store, namespace, read.name).map(|data| Holder::given(data, secrets, report))
            });
            let Some(holder) = holder else {
                if !(read.optional
                    || is_echo
                    || (read.store == Store::Secret && promised.contains(&(namespace, read.name))))
                {
                    report_absent(one, &read, input, report);
                }
                continue;
            };
            let is_unread = |key: &str| {
                read.store == Store::ConfigMap
                    && one.object.unread.iter().any(|(name, it)| name == read.name && *it == key)
            };
            let chosen: Vec<_> = match read.keys {
                Keys::All => holder.digests.iter().filter(|(key, _)| !is_unread(key)).collect(),
                Keys::Needed(key) | Keys::SubPath(key) | Keys::Maybe(key) => {
                    holder.digests.get_key_value(key).into_iter().collect()
                }
            };
            if let Some(problem) = absent_key(one, &read, holder).filter(|_| chosen.is_empty() && !is_echo) {
                report.add(one.document, problem);
            }
            consumed
                .entry(identity)
                .or_default()
                .extend(chosen.into_iter().filter(|(key, _)| !ignores(holder.ignored, key)));
        }
        consumed
    };
    generated.iter().map(resolve_one).collect()
}

/// The Secret that OpenShift makes for a Service.
fn serving_secret<'a>(one: &'a Generated<'_>) -> Option<(&'a str, &'a str)> {
    let Resource::Service(service) = &one.object.resource else { return None };
    Some((one.object.resource.namespace(), service.metadata.annotations.as_ref()?.get(SERVING_CERT)?))
}

fn suggest<'a>(key: &str, keys: impl Iterator<Item = &'a &'a str>) -> String {
    suggestion(key, keys.copied()).unwrap_or_else(|| "add the key, or name one that it has".to_owned())
}

fn report_absent(one: &Generated<'_>, read: &Read<'_>, input: &Input, report: &mut Report) {
    let (kind, namespace) = (read.store.kind(), one.object.resource.namespace());
    let (code, consequence) = match read.store {
        Store::ConfigMap => {
            (codes::MISSING_CONFIG_MAP, "offprint cannot read its settings, and editing it restarts nothing")
        }
        Store::Secret => (codes::MISSING_SECRET, "editing it restarts nothing"),
    };
    let namesake = input.of_kind("", kind).iter().take(1000).find(|other| other.name == read.name);
    let hint = match namesake {
        Some(other) => {
            format!("the one given is in the namespace {}, not {}", quoted(&other.namespace), quoted(namespace))
        }
        None => format!("add it, or make sure that the cluster has it; if it stays outside, {consequence}"),
    };
    let message = format!("{} needs the {kind} {}, which is not in the input", one.title(), quoted(read.name));
    let warning = Problem::new(code, trace::text(one, read.name), message, hint);
    match read.store {
        Store::ConfigMap => report.add(one.document, warning),
        Store::Secret => {
            report.add_absent_secret(one.document, read.name, namesake.map_or(Remedy::Give, |_| Remedy::Own), warning)
        }
    }
}

/// A holder with no keys at all is one that a controller fills in.
fn absent_key(one: &Generated<'_>, read: &Read<'_>, holder: &Holder<'_>) -> Option<Problem> {
    let (code, key, outcome) = match read.keys {
        _ if read.optional || holder.digests.is_empty() => return None,
        Keys::Needed(key) if !holder.digests.contains_key(key) => (codes::MISSING_REFERENCE, key, "would never start"),
        Keys::SubPath(key) if !holder.digests.contains_key(key) => {
            (codes::MISSING_KEY, key, "would get an empty folder in its place")
        }
        _ => return None,
    };
    let message = format!(
        "{} {} has no key {}, so the pods of {} {outcome}",
        read.store.kind(),
        quoted(read.name),
        quoted(key),
        one.title()
    );
    Some(Problem::new(code, trace::text(one, key), message, suggest(key, holder.digests.keys())))
}
