//! Declares the codes that all systems share. A system declares its own with [`codes!`].
//!
//! The comment on each code is the text that users read, in `offprint explain` and in `docs/codes.md`.

/// What a code stands for, which decides whether `offprint.dev/allow` may accept it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// The input cannot be rendered.
    Error,
    /// The input renders, but probably not as its author meant.
    Warning,
    /// A change that can lose data or take a cluster down. Facts carry these.
    Danger,
}

impl Class {
    /// As the manual writes it.
    pub fn name(self) -> &'static str {
        match self {
            Class::Error => "error",
            Class::Warning => "warning",
            Class::Danger => "danger",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code {
    pub name: &'static str,
    pub class: Class,
    /// What it means, and what to do.
    pub text: &'static str,
}

/// Declares a constant for each code, and `ALL` with the whole list.
macro_rules! codes {
    ($($(#[doc = $text:literal])+ $constant:ident: $class:ident = $name:literal;)*) => {
        $(pub(crate) const $constant: $crate::diagnostic::Code = $crate::diagnostic::Code {
            name: $name,
            class: $crate::diagnostic::Class::$class,
            text: concat!($($text),+).trim_ascii_start(),
        };)*
        pub(crate) const ALL: &[$crate::diagnostic::Code] = &[$($constant),*];
    };
}
pub(crate) use codes;

codes! {
    /// A path does not exist, cannot be opened, or is a pipe or device inside a folder.
    UNREADABLE: Error = "unreadable";
    /// A file is not UTF-8 or UTF-16, or holds a control character.
    ENCODING: Error = "encoding";
    /// The text is not YAML or JSON, or holds something that Kubernetes has no value for, such as a custom tag or
    /// `.inf`.
    SYNTAX: Error = "syntax";
    /// A map has one key twice. Often a `---` is missing between two objects.
    DUPLICATE_KEY: Error = "duplicate-key";
    /// The input is larger or deeper than offprint reads. The message names the limit.
    LIMIT: Error = "limit";
    /// The input has no object at all. Printing nothing would make a GitOps tool prune everything.
    NO_OBJECTS: Error = "no-objects";
    /// A document lacks `apiVersion`, `kind` or a name. In a folder, YAML that has none of an object's fields is
    /// skipped instead.
    NOT_AN_OBJECT: Error = "not-an-object";
    /// A kustomization stands among other input, and its files mean nothing until they are built. Give its folder as a
    /// path of its own, and offprint builds it.
    KUSTOMIZATION: Error = "kustomization";
    /// `kustomize` or `helm` is missing, or has failed. The message holds all that it said.
    BUILD: Error = "build";
    /// There is no project file, or it lacks the environment or the setting that the command needs.
    /// `offprint init project` prints one, and `offprint explain Project` describes it.
    PROJECT: Error = "project";
    /// The project file's `harden` asks for something that a component cannot do. Remove the setting that the message
    /// names, or leave the resource out with `offprint.dev/skip-hardening`.
    CANNOT_HARDEN: Error = "cannot-harden";
    /// A kind in an operator's API group that offprint does not know: `--pass KIND` leaves it to the operator. Or a
    /// slip such as `Configmap`.
    UNKNOWN_KIND: Error = "unknown-kind";
    /// A kind that offprint renders or looks for has another group or version. If it is another operator's kind of the
    /// same name, use `--pass KIND`.
    WRONG_API_VERSION: Error = "wrong-api-version";
    /// SOPS has encrypted a custom resource, or an object's kind: encrypt only the `data` and `stringData` of Secrets.
    /// Or Argo CD or `apply` was given an encrypted object, which neither decrypts.
    ENCRYPTED: Error = "encrypted";
    /// A field that the kind does not have, also inside a Kubernetes type or a patch. If Kubernetes has it, set it with
    /// `offprint.dev/patches`. To drop a field of a custom resource as the operator would, list its path in
    /// `offprint.dev/ignore-fields`.
    UNKNOWN_FIELD: Error = "unknown-field";
    /// A field that is needed is absent.
    MISSING_FIELD: Error = "missing-field";
    /// A value has the wrong type. Unquoted, `yes`, `on` and `1.10` are not strings.
    WRONG_TYPE: Error = "wrong-type";
    /// A value that the operator or the API server would refuse, or with which no pod would run.
    INVALID_VALUE: Error = "invalid-value";
    /// A name, label, key, address or path breaks Kubernetes' rule for it. Generated names are longer than the
    /// resource's own.
    INVALID_NAME: Error = "invalid-name";
    /// Two ports, volumes, mount paths or the like are the same, and must differ.
    DUPLICATE: Error = "duplicate";
    /// Two objects, given or generated, have the same kind, namespace and name.
    DUPLICATE_OBJECT: Error = "duplicate-object";
    /// Something names a resource, volume, port or key that does not exist, and cannot work without it.
    MISSING_REFERENCE: Error = "missing-reference";
    /// The spec asks for something that cannot work without a running operator, or that the operator never did.
    UNSUPPORTED: Error = "unsupported";
    /// An `offprint.dev/` annotation is misspelt, or is on something that it does not apply to.
    UNKNOWN_ANNOTATION: Error = "unknown-annotation";
    /// `offprint.dev/allow` names something that is not the code of a warning or a danger.
    UNKNOWN_CODE: Error = "unknown-code";
    /// An entry of `offprint.dev/patches` is malformed, or cannot be applied.
    INVALID_PATCH: Error = "invalid-patch";
    /// A patch's target matches none of the objects that its resource generates.
    UNMATCHED_PATCH: Error = "unmatched-patch";
    /// A flag has a value that cannot be used, and the exit status is 2. For a parameter of Argo CD or a field of
    /// kustomize's `Render`, it is 1.
    INVALID_OPTION: Error = "invalid-option";
    /// `diff --base` cannot read the revision: it is unknown, the path is outside the repository or in a submodule, or
    /// git is missing.
    GIT: Error = "git";
    /// A Secret is made from another that is absent, unreadable or malformed, or a new one would not match a Secret
    /// that is given. Give the source in the clear for this run.
    CANNOT_MINT: Error = "cannot-mint";
    /// `--renew` names a Secret that no operator would generate for this input, that two namespaces have, or that is
    /// not a certificate. The hint lists those that can be renewed.
    CANNOT_RENEW: Error = "cannot-renew";
    /// An Argo CD application, or the input for an `--output-dir` that has workloads, has no custom resource that
    /// offprint renders. Syncing would prune them. Check the path.
    NO_RESOURCES: Error = "no-resources";
    /// `--output-dir` cannot be written to. If the disk is full, the old tree is whole: make room and render again.
    UNWRITABLE: Error = "unwritable";
    /// Something that offprint did not write stands where it needs to write in `--output-dir`, or `.offprint-files` is
    /// damaged. Move the file, restore the list, or empty the folder. Nothing was changed.
    FOREIGN_FILE: Error = "foreign-file";
    /// A Flux tree has moved, and its Kustomizations are named after its path; or `--flux-namespace` is no longer
    /// given. Flux deletes the workloads of a Kustomization that goes away. Keep the old names with `--flux-name`; for
    /// a copy, give a new one.
    FLUX_RENAME: Error = "flux-rename";
    /// `watch` takes a file for half-written, and keeps the last good version in force. If it is whole, end it with a
    /// line `...`.
    UNFINISHED_FILE: Error = "unfinished-file";
    /// The kubeconfig cannot be read, lacks the context, or has credentials that the API server does not take.
    KUBECONFIG: Error = "kubeconfig";
    /// The API server did not answer, or answered 429 or 5xx, in four tries. Run the command again.
    UNREACHABLE: Error = "unreachable";
    /// The API server refused a request: the object is invalid, its namespace is missing, or RBAC, a quota or an
    /// admission policy forbids it.
    REJECTED: Error = "rejected";
    /// Someone else has set a field to another value, and `--force-conflicts` takes it over. Or another writer got in
    /// between a read and a write, and the next run succeeds.
    CONFLICT: Error = "conflict";
    /// A live object belongs to another set, an operator, Argo CD, Flux or Helm. `offprint adopt` takes a cluster from
    /// its operator.
    FOREIGN_OBJECT: Error = "foreign-object";
    /// The cluster does not serve a kind of the output. Install its CRD, or give `--api-versions`, which leaves out
    /// optional objects such as monitors.
    NOT_SERVED: Error = "not-served";
    /// A workload did not get on within `--timeout`, or a Job failed. Its cluster's later steps have not begun, and
    /// nothing was pruned. Mend or revert the input, and apply again.
    NOT_READY: Error = "not-ready";
    /// The comparison with the live objects, or with the tree in `--output-dir`, found a danger. Nothing was changed.
    /// Follow the danger's procedure, and accept it with `offprint.dev/allow` or `--allow CODE`.
    DANGEROUS_CHANGE: Error = "dangerous-change";
    /// A Secret that a live workload uses is gone. The data may know its value, so no new one is minted. Restore it, or
    /// create one from `offprint secrets`.
    LOST_SECRET: Error = "lost-secret";
    /// Another `apply`, `adopt`, `delete` or `watch` holds the set's Lease, or has taken it from this run. Wait for it to
    /// end. A watcher with `--leader-elect` holds it for as long as it runs, so change that watcher's input, or stop it.
    LOCKED: Error = "locked";
    /// The command was interrupted between two requests. The next run goes on from there.
    STOPPED: Error = "stopped";
    /// The cluster has none of the input's custom resources, and none of their workloads. Check `--context`, `-n` and
    /// the names. A new cluster is for `apply`.
    NOTHING_TO_ADOPT: Error = "nothing-to-adopt";
    /// A member runs under a name that its operator made up, and the input does not repeat it. The output would start
    /// an empty one beside it. Copy the values from the hint into the resource.
    UNKNOWN_MEMBER: Error = "unknown-member";
    /// The running cluster uses a claim that no pod of the output would mount. Adopt it with the components, counts and
    /// volumes that it has, and change those afterwards.
    CLAIM_UNMOUNTED: Error = "claim-unmounted";
    /// A claim, Secret or workload of the running cluster is being deleted. A finalizer or a pod may be all that holds
    /// it, and `adopt` or a restart would remove that. Save its data first.
    BEING_DELETED: Error = "being-deleted";
    /// A disk is to grow, and the API server refuses that for one of its claims. No claim or workload has changed. If
    /// the storage driver can grow volumes, set `allowVolumeExpansion: true` on the claim's StorageClass. If not, put
    /// the old size back.
    CANNOT_GROW: Error = "cannot-grow";

    /// A file has no document. If something failed to write it, its objects would be pruned. Under `argocd generate`
    /// and `watch` it is an error.
    EMPTY_FILE: Warning = "empty-file";
    /// A key stands before a `<<` that gives it another value. offprint and kustomize keep the first, and kubectl takes
    /// the last, so an operator may have seen the other one. Put `<<` first. It cannot be allowed.
    AMBIGUOUS_MERGE: Warning = "ambiguous-merge";
    /// A field is valid and changes nothing: the operator ignores it too, or only a running operator could act on it.
    NO_EFFECT: Warning = "no-effect";
    /// A container sets one variable twice with different values. Only the last is printed, because server-side apply
    /// rejects duplicates.
    DUPLICATE_ENV: Warning = "duplicate-env";
    /// Pods need a ConfigMap that is not in the input. It must exist in the cluster; settings in it are not read, and
    /// editing it restarts nothing.
    MISSING_CONFIG_MAP: Warning = "missing-config-map";
    /// The project file's `harden` asks for monitors, and a resource gets none: its metrics are off, or the cluster
    /// lacks the Prometheus Operator.
    NOT_MONITORED: Warning = "not-monitored";
    /// Pods need a Secret that is not in the input. It must exist in the cluster, and editing it restarts nothing. If
    /// the operator would generate it, `offprint secrets` mints it.
    MISSING_SECRET: Warning = "missing-secret";
    /// A ConfigMap or Secret lacks a key that is mounted, read for settings, or named in `offprint.dev/ignore-keys`.
    MISSING_KEY: Warning = "missing-key";
    /// An autoscaler measures a resource as a share of its request, and a container of the pod requests none. That
    /// metric then never scales anything.
    NO_REQUEST: Warning = "autoscaler-without-request";
    /// An autoscaler names a workload or a container that will not exist.
    AUTOSCALER_TARGET: Warning = "autoscaler-target";
    /// An autoscaler is printed although `--api-versions` lacks `autoscaling/v2`.
    UNSERVED_API: Warning = "unserved-api";
    /// A field needs a feature gate that Kubernetes 1.34 has off by default. Without it, the API server drops the field
    /// or refuses the object. Accept the warning if your cluster has the gate on.
    FEATURE_GATE: Warning = "feature-gate";
    /// A node port is outside 30000 to 32767, which the API server refuses unless it was set up otherwise.
    NODE_PORT_RANGE: Warning = "node-port-range";
    /// A Flux tree was rendered with no `--api-versions`, so it holds objects for OpenShift or the Prometheus Operator.
    /// Flux stops at the first whose API the cluster lacks. Give the list that `kubectl api-versions` prints.
    FLUX_APIS: Warning = "flux-apis";
    /// Flat files replace a Flux tree, as when `--layout flux` is forgotten. Flux deletes the workloads of a
    /// Kustomization that goes away.
    FLUX_DROPPED: Warning = "flux-dropped";
    /// The path of a Flux tree is absolute or has `..`, and Flux looks for it from the root of its source. Render from
    /// the root of the repository, or set `--flux-path`.
    FLUX_PATH: Warning = "flux-path";
    /// An Argo CD application has no guard, so a sync makes a dangerous change like any other. Give the plugin
    /// offprint's image, as docs/argocd.md shows.
    NO_GUARD: Warning = "no-guard";
    /// SOPS has encrypted a Secret that the data depends on, so offprint cannot add the prune guards to it. Add the
    /// annotations from the hint with `sops FILE`.
    UNGUARDED_SECRET: Warning = "unguarded-secret";

    /// The API server rejects this change to an existing object, and the sync stops there. `apply` grows a generated
    /// StatefulSet's disks by itself, and so do Argo CD and Flux with `--image offprint=REF`. Otherwise run the commands
    /// that `diff` prints: they grow each claim, and delete the StatefulSet with `--cascade=orphan`, so that the sync
    /// creates it again around its running pods. The same deletion lets any other field of a StatefulSet change, but
    /// existing claims keep their size and class, and a claim template with a new name starts empty. A disk cannot
    /// shrink. Other objects must be deleted and created again.
    IMMUTABLE_FIELD: Danger = "immutable-field";
    /// A StatefulSet with claims, a claim or a Namespace of your own is removed or renamed. Pruning a Namespace deletes
    /// everything in it; in the other cases the claims stay, and nothing uses them. Keep the name, or take a backup and
    /// move the data first.
    DATA_REMOVED: Danger = "data-removed";
    /// A StatefulSet's `persistentVolumeClaimRetentionPolicy` makes Kubernetes delete the disks of the pods that go.
    /// Set the policy to `Retain` and sync, and then make this change.
    CLAIMS_DELETED: Danger = "claims-deleted";
    /// A workload loses its `replicas`, usually to an autoscaler, and Kubernetes scales it to 1 first. Run the command
    /// that `diff` prints, with the count that is live: it gives the field a second owner, so that a server-side apply
    /// leaves it as it is. With client-side apply, first remove `replicas` with `kubectl apply edit-last-applied`.
    REPLICAS_HANDOVER: Danger = "replicas-handover";
    /// An operator may still be reconciling the resource that `adopt` is to delete, and could undo its work or act on
    /// the deletion. Stop it. Accept this only if you know that it ignores this resource.
    OPERATOR_RUNNING: Danger = "operator-running";
    /// The input would overwrite a token, password or CA that the operator or offprint generated, and the running
    /// cluster knows the old value. Put the live Secret in the input, or leave it out.
    SECRET_REPLACED: Danger = "secret-replaced";
    /// A minted Secret or an encryption key leaves the input. A running cluster depends on its value, and the copy in
    /// the cluster may now be the only one. Put it back. If it is moving to a secret store, check that the store has the
    /// same value, and accept this code.
    SECRET_REMOVED: Danger = "secret-removed";
    /// The pods of a workload lose their DNS names: their headless Service goes, or their `hostname` or `subdomain`
    /// changes. The other members know them by those names. Undo the patch that does it.
    ADDRESS_LOST: Danger = "address-lost";
    /// A config file says where the data is or which port a member is known by, and offprint cannot read it on one side
    /// of the change: it is outside the input, encrypted or malformed. Give it on both sides. Or compare the two files
    /// yourself, and accept this code.
    UNREADABLE_CONFIG: Danger = "unreadable-config";
    /// A file of the tree in `--output-dir` cannot be read, so the change cannot be compared with it. Restore the tree
    /// from version control, or write over it with `--allow unreadable-tree`.
    UNREADABLE_TREE: Danger = "unreadable-tree";
}
