//! Declares the warnings that all systems share.

super::codes! {
    /// A file of the input has no document. If a tool failed to write it, the objects that it held would be pruned. For
    /// `offprint argocd generate` and `offprint watch`, this is an error.
    ///
    /// 1. If the file should have objects, restore it, or run the tool that writes it again.
    /// 2. If you mean to remove its objects, delete the file.
    EMPTY_FILE: Warning = "empty-file";
    /// A map sets a key, and a YAML merge (`<<`) further down sets it again. offprint and kustomize use the first
    /// value, but kubectl uses the last. This warning cannot be accepted.
    ///
    /// 1. If an operator runs this cluster today, check which of the two values it has, and keep that one.
    /// 2. Move `<<` to the top of the map. Every tool then uses the map's own value.
    AMBIGUOUS_MERGE: Warning = "ambiguous-merge";
    /// A field is valid but changes nothing. Either the operator ignores it too, or only a running operator could act
    /// on it.
    ///
    /// 1. If you need the effect, use the alternative in the hint.
    /// 2. Remove the field. To keep it, annotate the custom resource with `offprint.dev/allow: no-effect`.
    NO_EFFECT: Warning = "no-effect";
    /// The project file's `digests` pins other tags of this image, but not the tag that the pods use. So they pull it by
    /// its tag.
    ///
    /// 1. Look up the digest of the tag, for example with `crane digest IMAGE:TAG`.
    /// 2. Add the image with that tag to `digests`.
    UNPINNED_IMAGE: Warning = "unpinned-image";
    /// A container sets an environment variable twice, with different values. offprint prints only the last, because
    /// server-side apply rejects duplicates.
    ///
    /// 1. Render the input, and check which value the container gets.
    /// 2. Remove the entry that you do not want.
    DUPLICATE_ENV: Warning = "duplicate-env";
    /// Pods need a ConfigMap that is not in the input. offprint cannot read settings such as ports from it, and cannot
    /// restart the pods when it changes.
    ///
    /// 1. Add the ConfigMap to the input, in the namespace of the custom resource.
    /// 2. If something else manages it, make sure that the cluster has it. Then annotate the custom resource with
    ///    `offprint.dev/allow: missing-config-map`.
    MISSING_CONFIG_MAP: Warning = "missing-config-map";
    /// The project file's `harden` has `monitors`, but a custom resource gets no ServiceMonitor.
    ///
    /// 1. If its metrics are off, turn them on as the hint says.
    /// 2. If the cluster lacks the Prometheus Operator, install it, and update `apiVersions` or `apiVersionsFile`.
    /// 3. To go without a monitor, annotate the custom resource with `offprint.dev/skip-hardening: monitors`.
    NOT_MONITORED: Warning = "not-monitored";
    /// Pods need a Secret that is not in the input. They cannot start unless the cluster has it, and offprint cannot
    /// restart them when it changes.
    ///
    /// 1. For a new cluster, generate the Secrets that the operator would, and encrypt them before you commit.
    ///    `offprint apply` needs no such step, because it generates them in the cluster.
    ///    `offprint secrets specs/ --output-dir specs/secrets`
    /// 2. For a running cluster, do not generate new ones. Export its Secrets, remove their `ownerReferences`, and add
    ///    them to the input.
    /// 3. Add any Secret of your own to the input too. A SealedSecret, an ExternalSecret or a Certificate also counts.
    /// 4. To keep a Secret only in the cluster, annotate the custom resource with `offprint.dev/allow: missing-secret`.
    MISSING_SECRET: Warning = "missing-secret";
    /// A ConfigMap or Secret lacks a key that a pod mounts, that offprint reads settings from, or that
    /// `offprint.dev/ignore-keys` lists.
    ///
    /// 1. Compare the key in the message with the keys that the ConfigMap or Secret has.
    /// 2. Add the key, or correct the reference to it.
    MISSING_KEY: Warning = "missing-key";
    /// An autoscaler measures CPU or memory as a percentage of the request, and one of the pod's containers has no such
    /// request. Kubernetes then never scales on that metric.
    ///
    /// 1. Add the request to the container that the message names. Sidecars need one too.
    /// 2. If you cannot, give the metric a target of type `AverageValue`, which needs no request.
    NO_REQUEST: Warning = "autoscaler-without-request";
    /// An autoscaler refers to a workload or a container that will not exist. With no operator, an autoscaler cannot
    /// scale a custom resource.
    ///
    /// 1. Render the input, and find the names of the StatefulSet or Deployment and of its containers.
    /// 2. Use those names in the autoscaler's `scaleTargetRef` and metrics.
    /// 3. If a patch deletes the workload, delete its autoscaler too.
    AUTOSCALER_TARGET: Warning = "autoscaler-target";
    /// The output has an autoscaler, but `--api-versions` does not list `autoscaling/v2`.
    ///
    /// 1. On Kubernetes 1.23 or later, add `autoscaling/v2` to the list.
    /// 2. On an older cluster, remove the autoscaling settings from the custom resource.
    UNSERVED_API: Warning = "unserved-api";
    /// A field needs a feature gate that is off by default in Kubernetes 1.34. While the gate is off, the API server
    /// drops the field or rejects the object.
    ///
    /// 1. Find out whether your cluster has the gate on:
    ///    `kubectl get --raw /metrics | grep kubernetes_feature_enabled`
    /// 2. If it does, annotate the custom resource with `offprint.dev/allow: feature-gate`. If not, remove the field.
    FEATURE_GATE: Warning = "feature-gate";
    /// A node port is outside 30000 to 32767, the range that the API server accepts by default.
    ///
    /// 1. Choose a port in that range.
    /// 2. If your API server has another `--service-node-port-range`, keep the port, and annotate the custom resource
    ///    with `offprint.dev/allow: node-port-range`.
    NODE_PORT_RANGE: Warning = "node-port-range";
    /// The output for Flux has objects that need OpenShift or the Prometheus Operator, and offprint was not told which
    /// APIs the cluster serves. Flux stops at the first object whose API is missing.
    ///
    /// 1. Save the cluster's list of APIs, and commit it:
    ///    `kubectl api-versions > api-versions.txt`
    /// 2. Set `apiVersionsFile: api-versions.txt` in the project file, or render with this flag:
    ///    `--api-versions "$(paste -sd, api-versions.txt)"`
    FLUX_APIS: Warning = "flux-apis";
    /// The folder held Flux Kustomizations, and this run replaced them with plain files. If you commit that, Flux
    /// deletes their workloads.
    ///
    /// 1. Do not commit. Restore the folder, which also restores the names of its Kustomizations:
    ///    `git stash push --include-untracked -- DIR`
    /// 2. Render again with `--layout flux`.
    FLUX_DROPPED: Warning = "flux-dropped";
    /// The output folder's path is absolute or has `..` in it. Flux looks for that path from the root of the
    /// repository, and may not find it.
    ///
    /// 1. Run offprint from the root of the repository, with a relative `--output-dir`.
    /// 2. If you have to write the files elsewhere, give their path in the repository with `--flux-path`.
    FLUX_PATH: Warning = "flux-path";
    /// The Argo CD application has no guard, the Job that stops a dangerous change before it is synced. That Job runs
    /// offprint's image, and the plugin was not told where the image is.
    ///
    /// 1. Set `OFFPRINT_IMAGE` on the plugin's sidecar, as the install in docs/guide/argocd.md does.
    /// 2. Refresh the application:
    ///    `argocd app get APP --hard-refresh`
    /// 3. To go without a guard, annotate a custom resource with `offprint.dev/allow: no-guard`.
    NO_GUARD: Warning = "no-guard";
    /// A database depends on a Secret that has no annotations against pruning. offprint cannot add them, because SOPS
    /// has encrypted the Secret.
    ///
    /// 1. Open the Secret for editing with `sops FILE`.
    /// 2. Add these annotations, and save it:
    ///    `kustomize.toolkit.fluxcd.io/prune: disabled`
    ///    `helm.sh/resource-policy: keep`
    ///    `argocd.argoproj.io/sync-options: Prune=false,Delete=false`
    UNGUARDED_SECRET: Warning = "unguarded-secret";
}
