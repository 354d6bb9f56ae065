//! Builds and mounts the claim for uploaded files. The API server writes them and the workers read them, so all mount
//! the same one. Under the operator they stay in the API's container, where no task finds them.

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec, PodAffinityTerm, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::annotations::{self, FILES_CLAIM};
use super::names::{self, Role};
use super::resolve::Server;
use super::storage::{self, Backend};
use super::{codes, namespace};
use crate::diagnostic::{Problem, codes as shared};
use crate::input::{Document, Node};
use crate::k8s::names::DNS_SUBDOMAIN;
use crate::k8s::{self, pod};
use crate::model::annotations::PATCHES;
use crate::model::{Context, Fact, Object, Rule};

/// The volume, and the claim that is printed unless the user names or gives one.
const NAME: &str = "ds-files";
const NO_CLAIM: &str = "none";
const MANY_NODES: &str = "ReadWriteMany";

/// The label of the pods that must be on the claim's node. No pod from before the claim has it.
const ON_ONE_NODE: (&str, &str) = ("same-node-as", NAME);

pub(super) struct Files<'a> {
    claim: &'a str,
    folders: Vec<&'a str>,
    /// The claim, if it is in the input.
    given: Option<&'a Document>,
    is_printed: bool,
    /// Uploads are off in this release until we turn them on.
    pub is_off: bool,
}

pub(super) fn resolve<'a>(cx: &mut Context<'a, '_>, role: Role) -> Option<Files<'a>> {
    let files = match role {
        Role::Api => of_api(cx),
        Role::Worker => of_worker(cx),
        Role::Master | Role::Alert => None,
    }?;
    if let Some(span) = storage::replaced_mounts(cx.document, cx.input) {
        let message = "this patch replaces a whole list, which removes the claim for uploaded files";
        cx.add(Problem::new(codes::FILES_UNSHARED, span, message, "add one item at a time, with `/-` after the path"));
    }
    if let Some(claim) = files.given.filter(|claim| has_mode(claim, "ReadWriteOncePod")) {
        let message = format!("the API server and the workers mount {}, and only one pod can start", claim.title());
        let hint = "use a claim with the access mode `ReadWriteMany` or `ReadWriteOnce`";
        cx.add(
            Problem::new(codes::CLAIM_MODE, cx.document.name_span(), message, hint)
                .also(claim.name_span(), "it is here"),
        );
    }
    Some(files)
}

/// What a resource's own annotation and settings ask for.
fn asked_by<'a>(cx: &Context<'a, '_>, document: &'a Document, role: Role) -> Option<Files<'a>> {
    let storage = storage::of(document, role, cx.input);
    let named = annotations::read(document, FILES_CLAIM).map(|(name, _)| name);
    let claim = match (named, storage.backend) {
        (Some(NO_CLAIM), _) | (_, Backend::Chosen(_)) => return None,
        (Some(name), _) => Some(name).filter(|name| (DNS_SUBDOMAIN.accepts)(name))?,
        (None, Backend::Container) => NAME,
        (None, Backend::Off | Backend::Unknown(_)) => return None,
    };
    let given = cx.input.find("", "PersistentVolumeClaim", &document.namespace, claim);
    let is_printed = named.is_none() && given.is_none();
    Some(Files { claim, folders: storage.folders, given, is_printed, is_off: storage.backend == Backend::Off })
}

/// Whether the resource has the annotation. Its mistakes are reported.
fn check_annotation(cx: &mut Context<'_, '_>, backend: Backend) -> bool {
    let Some((name, at)) = annotations::read(cx.document, FILES_CLAIM) else { return false };
    if !(DNS_SUBDOMAIN.accepts)(name) {
        let message = format!("`{FILES_CLAIM}` must be a claim's name, or `{NO_CLAIM}`");
        cx.flag(shared::INVALID_NAME, at, message, DNS_SUBDOMAIN.hint);
    } else if let Backend::Chosen(span) = backend
        && name != NO_CLAIM
    {
        let message = format!("`{FILES_CLAIM}` has no effect, because uploaded files are kept elsewhere");
        cx.add(Problem::new(shared::NO_EFFECT, at.span, message, "keep one of the two").also(span, "that is set here"));
    }
    true
}

fn of_api<'a>(cx: &mut Context<'a, '_>) -> Option<Files<'a>> {
    let backend = storage::of(cx.document, Role::Api, cx.input).backend;
    if let (false, Backend::Unknown(span)) = (check_annotation(cx, backend), backend) {
        let message = "this may change where uploaded files are stored, so offprint mounts no claim for them";
        let hint = format!(
            "name a claim in the annotation `{FILES_CLAIM}`, or a restart may lose the files; with a storage such as S3, write `{NO_CLAIM}` there"
        );
        cx.add(Problem::new(codes::FILES_UNSHARED, span, message, hint));
    }
    asked_by(cx, cx.document, Role::Api)
}

/// Workers follow the DSApi of their namespace. Their own annotation is for a DSApi that is in another input.
fn of_worker<'a>(cx: &mut Context<'a, '_>) -> Option<Files<'a>> {
    let own = storage::of(cx.document, Role::Worker, cx.input).backend;
    let api = namespace::find(cx, Role::Api).filter(|_| !cx.options.pass.contains(Role::Api.kind()));
    let of_api = api.and_then(|api| asked_by(cx, api, Role::Api));
    let claim_of_api = of_api.as_ref().map(|files| files.claim);
    let is_annotated = check_annotation(cx, own);
    let files = match own {
        _ if is_annotated => asked_by(cx, cx.document, Role::Worker),
        Backend::Chosen(_) => None,
        _ => of_api.map(|files| Files { is_off: own == Backend::Off, ..files }),
    };

    let has_nothing = own == Backend::Container && !is_annotated;
    let is_elsewhere = |api| matches!(storage::of(api, Role::Api, cx.input).backend, Backend::Chosen(_));
    let hint = match api {
        Some(_) if claim_of_api.is_some() && claim_of_api != files.as_ref().map(|files| files.claim) => {
            "give the DSWorker the same storage as the DSApi, whose claim the workers do not mount".to_owned()
        }
        Some(api) if has_nothing && is_elsewhere(api) => {
            "give the DSWorker the same storage or volume for files that the DSApi has".to_owned()
        }
        None if has_nothing && !cx.input.is_partial => {
            format!("add the DSApi to the input, or set the annotation `{FILES_CLAIM}` to its claim or to `{NO_CLAIM}`")
        }
        _ => return files,
    };
    cx.add(Problem::new(codes::FILES_UNSHARED, cx.document.name_span(), "tasks will not find uploaded files", hint));
    files
}

fn has_mode(claim: &Document, mode: &str) -> bool {
    claim.root.items_at(&["spec", "accessModes"]).iter().filter_map(Node::text).any(|given| given == mode)
}

impl Files<'_> {
    /// A claim that is not in the input is taken to be ReadWriteMany.
    fn is_on_one_node(&self) -> bool {
        self.given.is_some_and(|claim| !has_mode(claim, MANY_NODES))
    }

    /// Mounts the claim. If only one node can use it, the pods are kept together on that node.
    pub fn mount_in(&self, template: &mut PodTemplateSpec) {
        let pod = template.spec.get_or_insert_default();
        pod.volumes.get_or_insert_default().push(pod::claim_volume(NAME, self.claim));
        for container in &mut pod.containers {
            let mounts = self.folders.iter().map(|folder| pod::mount(NAME, folder, ""));
            container.volume_mounts.get_or_insert_default().extend(mounts);
        }
        if self.is_on_one_node() {
            let together = PodAffinityTerm {
                label_selector: Some(k8s::selector(k8s::strings([ON_ONE_NODE]))),
                topology_key: "kubernetes.io/hostname".to_owned(),
                ..PodAffinityTerm::default()
            };
            let affinity = pod.affinity.get_or_insert_default().pod_affinity.get_or_insert_default();
            affinity.required_during_scheduling_ignored_during_execution.get_or_insert_default().push(together);
            let labels = template.metadata.get_or_insert_default().labels.get_or_insert_default();
            labels.extend(k8s::strings([ON_ONE_NODE]));
        }
    }

    pub fn facts(&self, role: Role) -> impl Iterator<Item = Fact> {
        let stated = self.folders.iter().filter(move |_| role == Role::Api);
        let kept = stated.map(|folder| Fact::new(codes::FILES, Rule::OnClaim { path: (*folder).to_owned() }));
        let shared = Rule::SharesClaim { claim: self.claim.to_owned(), modes: vec![MANY_NODES] };
        let shared = (!self.is_on_one_node()).then(|| Fact::new(codes::SHARED_CLAIM, shared));
        kept.chain(shared)
    }
}

/// It is in the servers' step, because a claim may stay Pending until a pod uses it.
pub(super) fn claim<'a>(cx: &mut Context<'a, '_>, api: &Server<'a, '_>) -> Option<Object<'a>> {
    api.files.as_ref().filter(|files| files.is_printed)?;
    let patches = cx.document.annotation(PATCHES).and_then(Node::text).unwrap_or_default();
    if !(patches.contains("PersistentVolumeClaim/") && patches.contains("storageClassName")) {
        let message = format!(
            "the claim `{NAME}` for uploaded files needs a default storage class that offers {MANY_NODES}, or the API server and the workers stay Pending"
        );
        let hint = format!(
            "if the class offers it, allow this code; otherwise set the annotation `{FILES_CLAIM}` to a claim in the input, or to `{NO_CLAIM}` if nothing is uploaded"
        );
        cx.flag(codes::FILES_CLASS, api.at.key("version"), message, hint);
    }
    let spec = pod::claim_template(NAME, None, Quantity("10Gi".to_owned())).spec;
    let claim = PersistentVolumeClaim {
        metadata: names::metadata(NAME, api.namespace()),
        spec: spec.map(|spec| PersistentVolumeClaimSpec { access_modes: k8s::words([MANY_NODES]), ..spec }),
        status: None,
    };
    Some(Object::new(claim, names::servers_step(), api.at))
}
