//! Declares the errors that are about a command's flags, the files that it writes, or the cluster that it talks to.

super::codes! {
    /// A flag is missing, has an invalid value, or has no effect with the other flags. The exit status is 2, or 1 if
    /// the value came from an Argo CD parameter or from kustomize's `Render`.
    ///
    /// 1. Look up the flag with `offprint COMMAND --help`.
    /// 2. Correct it as the hint says.
    INVALID_OPTION: Error = "invalid-option";
    /// `offprint diff --base` cannot read the old revision from Git.
    ///
    /// 1. Check that `git` is installed, and that each path is inside the repository. For a path in a submodule, run
    ///    the command inside the submodule.
    /// 2. Check the revision's name. A shallow clone, as in most CI jobs, may not have the revision, so fetch it:
    ///    `git fetch origin main:refs/remotes/origin/main`
    GIT: Error = "git";
    /// offprint cannot write to `--output-dir`.
    ///
    /// 1. Check that the path is a folder that you may write to, and that the disk has room.
    /// 2. Run the command again. A full disk leaves the old files as they were.
    UNWRITABLE: Error = "unwritable";
    /// offprint would have to overwrite a file or link in `--output-dir` that it did not write. Or `.offprint-files`,
    /// its list of the files that it did write, is damaged. Nothing was changed.
    ///
    /// 1. Move the file out of the way, or choose another folder. Do not delete a Secret's file, which may be the only
    ///    copy.
    /// 2. If the message names `.offprint-files`, restore that file from Git. If a newer offprint wrote it, upgrade.
    /// 3. Run the command again.
    FOREIGN_FILE: Error = "foreign-file";
    /// The Flux Kustomizations would get other names or another namespace, usually because their folder has moved. Flux
    /// would then delete the old Kustomizations and their workloads.
    ///
    /// 1. To keep the old names, add the `--flux-name` or `--flux-namespace` that the hint gives. In the project file,
    ///    set `output.flux.name` or `output.flux.namespace`, and keep `layout: flux`.
    /// 2. If the folder is a copy that is meant to run beside the original, give it a new `--flux-name` instead.
    FLUX_RENAME: Error = "flux-rename";
    /// A Flux tree is set up to decrypt SOPS files, but a Secret that `offprint secrets` generated is still in plain
    /// text. It would be copied into the tree, and from there into Git. No file was changed.
    ///
    /// 1. Encrypt the Secret's file in your input:
    ///    `sops --encrypt --age RECIPIENT --encrypted-regex '^(data|stringData)$' --in-place FILE`
    /// 2. Render again.
    PLAIN_SECRET: Error = "plain-secret";
    /// A file looks half-written to `offprint watch`, which goes on applying the last good input.
    ///
    /// 1. Check that the file is complete.
    /// 2. Add a last line `...`, which is YAML's mark for the end of a document, and end it with a newline.
    UNFINISHED_FILE: Error = "unfinished-file";
    /// The kubeconfig cannot be read, it lacks the context, or the API server rejects its credentials.
    ///
    /// 1. Check `--kubeconfig` and `--context`, and the `context` in the project file.
    /// 2. Check that kubectl works with the same settings, and log in again if it does not:
    ///    `kubectl --context NAME get namespace default`
    KUBECONFIG: Error = "kubeconfig";
    /// The API server did not answer, or it kept answering with status 429 or 5xx.
    ///
    /// 1. Check `--context`, your network, and `HTTPS_PROXY` and `NO_PROXY`. Then test the connection:
    ///    `kubectl --context NAME get --raw /readyz`
    /// 2. Run the same command again. It continues where it stopped.
    UNREACHABLE: Error = "unreachable";
    /// The API server refused a request. The message gives its reason.
    ///
    /// 1. If the namespace is missing, create it or add it to the input.
    /// 2. If the request is forbidden, check the namespace's quotas and your permissions:
    ///    `kubectl auth can-i --list -n NAMESPACE`
    /// 3. If Pod Security refuses the pods, add `harden: [pod-security]` to the project file, or patch their
    ///    `securityContext`.
    /// 4. If the webhook of an operator that you stopped does not answer, delete its ValidatingWebhookConfiguration or
    ///    MutatingWebhookConfiguration.
    /// 5. Otherwise change the field that the message names. Then run the command again.
    REJECTED: Error = "rejected";
    /// Someone else has set a field that offprint also sets, as `kubectl edit` and `kubectl scale` do. Or the object
    /// changed while offprint was writing it.
    ///
    /// 1. If the message names no field, wait a moment and run the command again.
    /// 2. To keep the value that is in the cluster, put it in the input.
    /// 3. To overwrite it, run the command again with `--force-conflicts`.
    CONFLICT: Error = "conflict";
    /// An object in the cluster belongs to an operator, Argo CD, Flux, Helm or another set. A set is the group of
    /// objects that one `--name` and `-n` manage. Nothing was changed.
    ///
    /// 1. If an operator owns the object, take the cluster over with `offprint adopt`.
    /// 2. If Argo CD, Flux or Helm manages it, make that tool release it without deleting it. Then add
    ///    `--force-conflicts`.
    /// 3. If it is in another set, use that set's `--name` and `-n`. To move it to this set, remove its label:
    ///    `kubectl label -n NAMESPACE KIND NAME applyset.kubernetes.io/part-of-`
    /// 4. If the object is the ConfigMap `offprint-SET`, choose another `--name`.
    /// 5. If `offprint delete` finds a custom resource that the input lacks, give it the set's whole input.
    FOREIGN_OBJECT: Error = "foreign-object";
    /// The output has an object whose kind the cluster does not serve.
    ///
    /// 1. If you need the object, install its CRD, or add the CRD to the input.
    /// 2. If the object is optional, such as a ServiceMonitor or a Route, tell offprint what the cluster serves:
    ///    `--api-versions "$(kubectl api-versions | paste -sd, -)"`
    NOT_SERVED: Error = "not-served";
    /// A workload made no progress within `--timeout`, or a Job failed. offprint has not started the later steps of
    /// that cluster, and has pruned nothing.
    ///
    /// 1. Find the cause in the events and the log of the pod that the message names:
    ///    `kubectl -n NAMESPACE describe pod POD`
    ///    `kubectl -n NAMESPACE logs POD --all-containers`
    /// 2. Fix or revert the input. If the pod is only slow, raise `--timeout`.
    /// 3. To run a failed Job again unchanged, delete it. A procedure's Job, such as a drain, needs no deleting.
    /// 4. Run the same command again. It replaces the stuck pod if you have changed its template.
    /// 5. If a pod with a lower ordinal is down and only your change can fix it, patch the StatefulSet with
    ///    `updateStrategy: {type: OnDelete}`. Apply that, delete the pod, and then remove the patch.
    NOT_READY: Error = "not-ready";
    /// The change could lose data, take a cluster down or expose it, so offprint refused it. Nothing was changed. The
    /// message names the code of each danger.
    ///
    /// 1. If you did not mean to make this change, undo it.
    /// 2. Otherwise run `offprint explain CODE` for each danger, and follow its steps.
    /// 3. In the same change, add the annotation that the hint gives to the custom resource. For one run of `apply`,
    ///    `adopt` or `render --output-dir`, you can add `--allow CODE` instead.
    /// 4. Remove the annotation after the change has been applied.
    DANGEROUS_CHANGE: Error = "dangerous-change";
    /// A generated Secret is gone from the cluster, and a workload still uses it. offprint does not generate a new one,
    /// because the stored data may depend on the old value.
    ///
    /// 1. Restore the Secret from your backup.
    /// 2. If you have no backup, copy the value from a pod that still runs, before that pod restarts.
    /// 3. Only if you know that a new value will work, generate the missing Secrets and create them. If no generated
    ///    Secret is left in the cluster, leave out `--decrypted -`.
    ///    `kubectl -n NS get secrets -o yaml | offprint secrets specs/ -n NS --decrypted - | kubectl create -f -`
    /// 4. Run the command again.
    LOST_SECRET: Error = "lost-secret";
    /// Another `apply`, `adopt`, `delete` or `watch` is working on the same objects, and holds their Lease.
    ///
    /// 1. See who holds it. `SET` is the value of `--name`:
    ///    `kubectl -n NAMESPACE get lease offprint-SET`
    /// 2. Wait for that run to end. If it has died, the Lease is free after 15 seconds.
    /// 3. A watcher with `--leader-elect` never lets go. Change the watcher's input instead, or stop the watcher.
    /// 4. Check that your input is not older than the other run's, and run the command again.
    LOCKED: Error = "locked";
    /// The command was interrupted, for example by Ctrl-C. A rollout that had begun stays where it is.
    ///
    /// 1. Run the same command again, with any `--allow` that you gave. It continues where it stopped.
    STOPPED: Error = "stopped";
    /// `offprint adopt` found none of the input's custom resources in the cluster, and none of their workloads.
    ///
    /// 1. Check `--context`, `-n` and the names of the custom resources.
    /// 2. To install a new cluster, use `offprint apply` instead.
    NOTHING_TO_ADOPT: Error = "nothing-to-adopt";
    /// The operator gave a running member a random name, and the input does not have that name. offprint would start an
    /// empty member beside it.
    ///
    /// 1. Copy the values from the hint into the custom resource. They are each node group's `genUUID` for
    ///    Elasticsearch, and the annotation `offprint.dev/member-ids` for ArangoDB.
    /// 2. Commit them, because every later run needs them too.
    /// 3. Run `offprint adopt` again.
    UNKNOWN_MEMBER: Error = "unknown-member";
    /// The running cluster has a PersistentVolumeClaim that no pod would mount after `offprint adopt`, so its data
    /// would be left behind. This cannot be accepted.
    ///
    /// 1. Use the custom resource exactly as it runs, with the same components, replica counts and volumes:
    ///    `kubectl -n NAMESPACE get KIND NAME -o yaml > cluster.yaml`
    /// 2. Run `offprint adopt` again.
    /// 3. Make your changes afterwards, with `offprint apply`.
    CLAIM_UNMOUNTED: Error = "claim-unmounted";
    /// Someone has deleted a PersistentVolumeClaim, Secret or workload of the running cluster, and only a finalizer or
    /// a running pod keeps it in place. If offprint went on, the object would go.
    ///
    /// 1. For a claim, do not restart its pod yet. First make Kubernetes keep the volume:
    ///    `kubectl patch pv VOLUME -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'`
    /// 2. Save a copy of the claim. If its pod belongs to a StatefulSet, stop that from creating an empty claim:
    ///    `kubectl -n NAMESPACE delete statefulset NAME --cascade=orphan`
    /// 3. Delete the pod, and wait until the claim is gone. Remove `spec.claimRef` from the volume, and create the
    ///    claim again with the same name and `spec.volumeName`.
    /// 4. For a Secret, save a copy. Let the deletion of a Secret or workload finish, and have it created again.
    /// 5. Run the command again.
    BEING_DELETED: Error = "being-deleted";
    /// The input makes a disk larger, and the API server refuses to resize one of its PersistentVolumeClaims. No claim
    /// or workload was changed.
    ///
    /// 1. If the storage driver can resize volumes, allow that in the claim's StorageClass:
    ///    `kubectl patch storageclass NAME -p '{"allowVolumeExpansion":true}'`
    /// 2. If it cannot, put the old size back in the input.
    /// 3. Apply or sync again. Under Flux, delete the failed `grow-disks` Job so that it runs again.
    CANNOT_GROW: Error = "cannot-grow";
}
