//! Completes the facts of a resource's patched workloads, and warns of those that are unsafe from the start.

use super::lookup::{self, Content, Holder, Origin, Reader};
use crate::diagnostic::{Problem, codes, quoted};
use crate::formats::yaml::encode;
use crate::input::{Input, Node, Store};
use crate::k8s::Resource;
use crate::model::{Fact, Generated, Lookup, NeededSecret, Rule};
use crate::systems;

/// Calls `work` with a reader of the workload, which sees the ConfigMaps and Secrets that were given.
fn reading<T>(one: &Generated<'_>, input: &Input, work: impl FnOnce(&Reader<'_>) -> T) -> Option<T> {
    let resource = &one.object.resource;
    let holders = |store, name: &str| {
        let data = input.data(store, resource.namespace(), name)?;
        Some(Holder { is_encrypted: !data.is_readable(), values: data.values })
    };
    let pod = resource.pod()?;
    let templates = resource.claim_templates().iter().filter_map(|claim| claim.metadata.name.as_deref()).collect();
    let container = lookup::main_container(pod, &one.container)?;
    Some(work(&Reader { pod, container, replicas: 1, templates, holders: &holders }))
}

/// `objects` are those of one resource. Returns the warnings.
pub(super) fn complete(objects: &mut [Generated<'_>], input: &Input) -> Vec<Problem> {
    objects.iter_mut().for_each(|one| record_settings_of_secrets(one, input));
    let facts = objects.iter().flat_map(|one| one.object.facts.iter().map(move |fact| (one, fact)));
    let risks = facts.filter(|(_, fact)| !fact.hint.is_empty());
    risks.filter_map(|(one, fact)| reading(one, input, |reader| warning(fact, one, reader, objects, input))?).collect()
}

/// Says on a resource's first workload which Secrets are the resource's own. No pod's spec tells that of a CA.
pub(super) fn state_needs(objects: &mut [Generated<'_>], needed: &[NeededSecret]) {
    let secrets = Vec::from_iter(needed.iter().filter(|it| !it.renewable).map(|it| it.name().to_owned()));
    if let Some(first) = objects.iter_mut().find(|one| !one.object.facts.is_empty()).filter(|_| !secrets.is_empty()) {
        first.object.facts.push(Fact::new(codes::SECRET_REMOVED, Rule::Needs { secrets }));
    }
}

/// The guard may not read Secrets.
fn record_settings_of_secrets(one: &mut Generated<'_>, input: &Input) {
    let mut facts = std::mem::take(&mut one.object.facts);
    reading(one, input, |reader| {
        for lookup in facts.iter_mut().filter_map(|fact| fact.from.as_mut()) {
            let is_in_secret = || reader.content(lookup).origin().is_some_and(|it| it.store == Store::Secret);
            let seen = (matches!(lookup, Lookup::Setting(_)) && is_in_secret()).then(|| reader.read(lookup).ok());
            if let Lookup::Setting(setting) = lookup {
                setting.seen = seen.flatten();
            }
        }
    });
    one.object.facts = facts;
}

/// Returns the position of each fact about a credential that a given Secret holds, and where that is.
pub(super) fn credentials(one: &Generated<'_>, input: &Input) -> Vec<(usize, Origin)> {
    let origin = |(index, fact): (usize, &Fact)| {
        let lookup = fact.from.as_ref().filter(|_| matches!(fact.rule, Rule::Credential { .. }))?;
        match reading(one, input, |reader| reader.content(lookup))? {
            Content::Plain(Some(origin), _) | Content::Encrypted(origin, _) => Some((index, origin)),
            _ => None,
        }
    };
    one.object.facts.iter().enumerate().filter_map(origin).filter(|(_, it)| it.store == Store::Secret).collect()
}

fn warning(
    fact: &Fact,
    one: &Generated<'_>,
    reader: &Reader<'_>,
    beside: &[Generated<'_>],
    input: &Input,
) -> Option<Problem> {
    let lookup = fact.from.as_ref()?;
    let (code, message) = match &fact.rule {
        Rule::Data { if_ephemeral: Some(code), default_volume: Some(volume) } => {
            let values = reader.read_or_default(lookup);
            let is_on_it = |folder: &&str| reader.mounted(folder).is_some_and(|it| it.name == *volume);
            let mut folders = lookup::folders(&values).map(|(_, folder)| folder).filter(is_on_it);
            let folder = quoted(folders.find(|folder| reader.disk(folder).is_none())?);
            (*code, format!("{} has its data in {folder} on an emptyDir, so a restart loses it", one.title()))
        }
        Rule::NoLogin { how, types, services } if reader.finds_nothing(lookup) => {
            let labels = one.object.resource.template()?.metadata.as_ref()?.labels.as_ref()?;
            let exposes = |service: &Node| lookup::exposes(service, types, services, labels);
            let generated = beside.iter().map(|it| &it.object.resource).filter(|it| matches!(it, Resource::Service(_)));
            let generated = generated.filter(|service| exposes(&encode(service))).map(Resource::name);
            let given = input.in_namespace("", "Service", &one.document.namespace).iter();
            let service = generated.chain(given.filter(|it| exposes(&it.root)).map(|it| it.name.as_str())).next()?;
            let (name, service) = (quoted(&one.document.name), quoted(service));
            (
                fact.code,
                format!("ANYONE CAN LOG IN to {name}: {how}, and the Service {service} opens it to the outside"),
            )
        }
        _ => return None,
    };
    let code = systems::all_codes().find(|known| known.name == code)?;
    Some(Problem::new(code, one.object.origin.span, message, &fact.hint))
}
