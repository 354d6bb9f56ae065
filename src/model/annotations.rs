//! Names the annotations that offprint reads and writes. Their names are fixed.

use std::ops::Range;

use crate::diagnostic::Code;
use crate::input::{Document, Node};

pub(crate) const PREFIX: &str = "offprint.dev/";
pub(crate) const ALLOW: &str = "offprint.dev/allow";
pub(crate) const PATCHES: &str = "offprint.dev/patches";
pub(crate) const SKIP: &str = "offprint.dev/skip";
pub(crate) const SUSPEND: &str = "offprint.dev/suspend";
pub(crate) const SKIP_HARDENING: &str = "offprint.dev/skip-hardening";
pub(crate) const IGNORE_FIELDS: &str = "offprint.dev/ignore-fields";
/// Those that any custom resource takes.
pub(crate) const OF_RESOURCES: [&str; 6] = [ALLOW, PATCHES, SKIP, SUSPEND, SKIP_HARDENING, IGNORE_FIELDS];
pub(crate) const RESTART: &str = "offprint.dev/restart";
pub(crate) const IMAGES: &str = "offprint.dev/images";
pub(crate) const IGNORE_KEYS: &str = "offprint.dev/ignore-keys";
pub(crate) const FACTS: &str = "offprint.dev/facts";
/// These five say where an object stands in the step graph.
pub(crate) const OWNER: &str = "offprint.dev/owner";
pub(crate) const STEP: &str = "offprint.dev/step";
pub(crate) const AFTER: &str = "offprint.dev/after";
pub(crate) const GROUP: &str = "offprint.dev/group";
pub(crate) const TURN: &str = "offprint.dev/turn";
pub(crate) const OF_STEP_GRAPH: [&str; 5] = [OWNER, STEP, AFTER, GROUP, TURN];
pub(crate) const REMOVALS: &str = "offprint.dev/removals";
pub(crate) const WARNINGS: &str = "offprint.dev/warnings";
pub(crate) const CONFIG_HASH: &str = "offprint.dev/config-hash";
pub(crate) const SECRET_HASH: &str = "offprint.dev/secret-hash";
/// On a minted Secret that cannot be renewed: a random name for its value, which stays readable when that is encrypted.
pub(crate) const MINT_ID: &str = "offprint.dev/mint-id";

/// A label, on each object that does at run time what an operator would.
pub(crate) const PROCEDURE: &str = "offprint.dev/procedure";

/// What `offprint explain` and `docs/reference/annotations.md` say of one.
pub(crate) struct Annotation {
    pub name: &'static str,
    /// Where it stands, such as "a custom resource".
    pub on: &'static str,
    pub text: &'static str,
}

impl Annotation {
    pub const fn new(name: &'static str, on: &'static str, text: &'static str) -> Annotation {
        Annotation { name, on, text }
    }
}

/// Those that belong to no one system. The manual lists apart those whose text starts with "offprint writes".
pub(crate) const SHARED: &[Annotation] = &[
    Annotation::new(
        ALLOW,
        "a custom resource",
        "Lists the codes of the warnings and dangers that you accept, separated by commas. A warning stays accepted. \
         A danger is accepted only in the change that adds its code. To accept the same danger again, add a new \
         suffix, as in `CODE@2`. `CODE@always` accepts it in every change. See docs/reference/dangers.md.",
    ),
    Annotation::new(
        PATCHES,
        "a custom resource",
        "Changes the objects that the resource generates. The value is a YAML list. Each item has a `target`, such as \
         `StatefulSet/*`, and a `patch`, which is a strategic merge patch or a JSON Patch. See \
         docs/reference/input.md#patches.",
    ),
    Annotation::new(
        SKIP,
        "a custom resource",
        "Lists the procedures to leave out, such as `gate,drain`, or is `all`. Procedures are the Jobs that do an \
         operator's run-time work. A change that such a Job would make safe is then a danger. See \
         docs/reference/procedures.md.",
    ),
    Annotation::new(
        SUSPEND,
        "a custom resource",
        "With `\"true\"`, stops the resource's pods and keeps its disks and Secrets. Remove it to start them again. \
         See docs/guide/change.md.",
    ),
    Annotation::new(
        SKIP_HARDENING,
        "a custom resource",
        "Lists the parts of the project file's `harden` that do not apply to this resource, such as `pod-security`. \
         See docs/reference/policy.md.",
    ),
    Annotation::new(
        IGNORE_FIELDS,
        "a custom resource",
        "Lists the paths of unknown fields to drop, as the operator would, instead of failing. The error \
         `unknown-field` gives the path. See docs/reference/input.md#unknown-fields.",
    ),
    Annotation::new(
        RESTART,
        "a Deployment, StatefulSet or DaemonSet of your own",
        "With `\"true\"`, its pods restart when a ConfigMap or Secret that they read changes in the input. With \
         `\"false\"`, they do not, and `offprint diff` stops pointing that out. See \
         docs/reference/output.md#what-restarts.",
    ),
    Annotation::new(
        IGNORE_KEYS,
        "a ConfigMap or Secret",
        "Lists the keys that can change without a restart, because the program reloads them. `\"*\"` means every key. \
         Adding the annotation restarts the pods once. See docs/reference/output.md#what-restarts.",
    ),
    Annotation::new(
        OWNER,
        "a generated object",
        "offprint writes the name of the custom resource that the object came from.",
    ),
    Annotation::new(
        STEP,
        "a generated object",
        "offprint writes the name of the step of the rollout in which the object is applied.",
    ),
    Annotation::new(
        AFTER,
        "a generated object",
        "offprint writes the names of the other custom resources whose earlier steps the object waits for.",
    ),
    Annotation::new(
        GROUP,
        "a generated object",
        "offprint writes this on a cluster's members, which must restart one at a time.",
    ),
    Annotation::new(
        TURN,
        "a procedure's Job",
        "offprint writes when the Job runs, relative to the other objects in its sync wave.",
    ),
    Annotation::new(
        FACTS,
        "a generated workload",
        "offprint writes where the workload's data, version and addresses are found, so that it can tell which \
         changes are dangerous.",
    ),
    Annotation::new(IMAGES, "a generated ConfigMap", "offprint writes the images that the config files name."),
    Annotation::new(
        WARNINGS,
        "a generated workload",
        "offprint writes its warnings here under Argo CD, which would otherwise hide them.",
    ),
    Annotation::new(
        CONFIG_HASH,
        "a generated pod template",
        "offprint writes a hash of the ConfigMaps that the pods read, so that a change restarts them.",
    ),
    Annotation::new(
        SECRET_HASH,
        "a generated pod template",
        "offprint writes a hash of the Secrets that the pods read, so that a change restarts them.",
    ),
    Annotation::new(
        REMOVALS,
        "a procedure's pod template",
        "offprint writes a counter in the output for Flux, so that a drain runs again whenever a member is removed.",
    ),
    Annotation::new(
        MINT_ID,
        "a generated Secret",
        "offprint writes a random ID for the Secret's value, so that it can tell a new value from one that was only \
         encrypted again.",
    ),
];

pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// On live objects only: a digest of what was last applied, and the mark of a rollout under way.
pub(crate) const APPLIED: &str = "offprint.dev/applied";
pub(crate) const ROLLING: &str = "offprint.dev/rolling";
/// On a live StatefulSet for a moment, to wake its controller.
pub(crate) const RECOUNT: &str = "offprint.dev/recount";

pub(crate) const ARGO_WAVE: &str = "argocd.argoproj.io/sync-wave";
pub(crate) const ARGO_SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
pub(crate) const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
pub(crate) const ARGO_HOOK_DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
/// One of the sync options. Argo CD reads it from the live object.
pub(crate) const PRUNE_LAST: &str = "PruneLast=true";
pub(crate) const HELM_HOOK: &str = "helm.sh/hook";
pub(crate) const HELM_RESOURCE_POLICY: &str = "helm.sh/resource-policy";
pub(crate) const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";
pub(crate) const FLUX_SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
pub(crate) const FLUX_PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune";
pub(crate) const FLUX_SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// Of the value of [`ARGO_WAVE`]. Argo CD takes what is no number for 0.
pub(crate) fn wave(value: Option<&str>) -> i32 {
    value.and_then(|wave| wave.parse().ok()).unwrap_or(0)
}

/// The [`MINT_ID`] of a Secret, or of the one that a SealedSecret becomes.
pub(crate) fn mint_id(object: &Node) -> Option<&str> {
    object.at(&["spec", "template"]).unwrap_or(object).text_at(&["metadata", "annotations", MINT_ID])
}

/// The words of a list written as `a,b` or over several lines, each with where it stands.
pub(crate) fn words(list: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let mut next = 0;
    list.split([',', ' ', '\n', '\t', '\r']).filter_map(move |word| {
        let start = next;
        next += word.len() + 1;
        (!word.is_empty()).then_some((word, start..start + word.len()))
    })
}

/// Whether `list`, the value of [`IGNORE_KEYS`], takes in `key`.
pub(crate) fn ignores(list: &str, key: &str) -> bool {
    words(list).any(|(word, _)| word == key || word == "*")
}

/// The words of a document's [`ALLOW`]. Each is `CODE` or `CODE@SUFFIX`.
pub(crate) fn allow_words(document: &Document) -> impl Iterator<Item = &str> {
    words(document.annotation(ALLOW).and_then(|list| list.text()).unwrap_or_default()).map(|(word, _)| word)
}

/// The code in a word of [`ALLOW`].
pub(crate) fn code_of(word: &str) -> &str {
    word.split_once('@').map_or(word, |(code, _)| code)
}

/// Whether a word of [`ALLOW`] accepts its danger in every change, and not only in the one that adds it.
pub(crate) fn is_standing(word: &str) -> bool {
    word.ends_with("@always")
}

/// Whether a document lists the code, with any suffix.
pub(crate) fn allows(document: &Document, code: Code) -> bool {
    allow_words(document).any(|word| code_of(word) == code.name)
}
