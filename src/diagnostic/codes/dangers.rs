//! Declares the dangers that all systems share.

super::codes! {
    /// The change edits a field that Kubernetes does not let you change, so the sync would fail at that object. The
    /// usual cause is a new disk size.
    ///
    /// 1. To grow a generated StatefulSet's disks, use `offprint apply`, or give Argo CD or Flux
    ///    `--image offprint=REF`. offprint then does the work, and you can stop here. A disk cannot shrink.
    /// 2. Otherwise, if `offprint diff` prints commands for this danger, run them just before you sync.
    /// 3. If it prints none, delete the object so that the sync creates it again. Delete a StatefulSet as below, which
    ///    keeps its pods running. Existing claims keep their size and class, and a renamed claim template starts empty.
    ///    `kubectl -n NAMESPACE delete statefulset NAME --cascade=orphan`
    /// 4. Annotate the custom resource with `offprint.dev/allow: immutable-field`, and sync.
    IMMUTABLE_FIELD: Danger = "immutable-field";
    /// The change removes or renames a StatefulSet with disks, a PersistentVolumeClaim or a Namespace. Pruning a
    /// Namespace deletes everything in it. In the other cases the claims normally stay, but nothing uses their data.
    ///
    /// 1. If you did not mean to remove it, put back the old name and namespace.
    /// 2. Otherwise take a backup, and move any data that you still need.
    /// 3. Annotate the custom resource, or your own object, with `offprint.dev/allow: data-removed`. If that whole
    ///    resource is going, sync the annotation first, and remove the resource in a second change.
    /// 4. Delete the remaining claims when you no longer need them.
    DATA_REMOVED: Danger = "data-removed";
    /// A StatefulSet's `persistentVolumeClaimRetentionPolicy` is `Delete`, so Kubernetes deletes the disks of the pods
    /// that this change, or a later one, removes.
    ///
    /// 1. To keep the disks, set the policy to `Retain` and sync that alone. Then make your change.
    /// 2. To let them go, take a backup, and annotate the custom resource with `offprint.dev/allow: claims-deleted`.
    CLAIMS_DELETED: Danger = "claims-deleted";
    /// The change removes `replicas` from a workload, usually because it gets an autoscaler. Kubernetes then scales the
    /// workload down to 1 pod. `offprint apply` prevents this by itself.
    ///
    /// 1. If you sync with server-side apply, run the command that `offprint diff` prints, with the number of pods that
    ///    run now. It gives `replicas` a second owner, so the sync leaves the field alone.
    /// 2. If you sync with client-side apply, remove `replicas` from the last applied configuration:
    ///    `kubectl -n NAMESPACE apply edit-last-applied KIND/NAME`
    /// 3. Annotate the custom resource with `offprint.dev/allow: replicas-handover`, and sync.
    REPLICAS_HANDOVER: Danger = "replicas-handover";
    /// An operator may still be managing the custom resource that `offprint adopt` is about to delete. It could undo
    /// the takeover, or delete the cluster.
    ///
    /// 1. Stop the operator, and wait until its pods are gone:
    ///    `kubectl -n OPERATOR_NAMESPACE scale deployment OPERATOR --replicas 0`
    /// 2. Run `offprint adopt` again. If the operator serves other clusters, start it again afterwards.
    /// 3. If you know that the operator ignores this resource, or you lack the permissions that the check needs, add
    ///    `--allow operator-running`. That does not help if offprint has seen the operator write to the resource.
    OPERATOR_RUNNING: Danger = "operator-running";
    /// The change gives a new value to a generated token, password or CA, and the running cluster still depends on the
    /// old value. The usual cause is running `offprint secrets` without the Secrets that it made earlier.
    ///
    /// 1. Discard the new Secret.
    /// 2. Restore the old one from Git, or export it from the cluster and add it to the input:
    ///    `kubectl -n NAMESPACE get secret NAME -o yaml`
    /// 3. If the database already has the new value, or has no data yet, keep the new Secret instead. Annotate the
    ///    custom resource with `offprint.dev/allow: secret-replaced`.
    SECRET_REPLACED: Danger = "secret-replaced";
    /// The change removes a generated Secret or an encryption key from the input. The data depends on its value, and
    /// the copy in the cluster may be the only one left.
    ///
    /// 1. If you did not mean to remove the Secret, put it back.
    /// 2. If it is moving to a secret store, check that the store has exactly the same value. Otherwise back it up.
    /// 3. Annotate the custom resource with `offprint.dev/allow: secret-removed`.
    SECRET_REMOVED: Danger = "secret-removed";
    /// The change takes away the DNS names of a workload's pods, and the other members find them by those names. It
    /// removes their headless Service, or changes their `hostname` or `subdomain`.
    ///
    /// 1. Undo the patch or edit that does this.
    /// 2. If you provide the same names in another way, annotate the custom resource with
    ///    `offprint.dev/allow: address-lost` instead.
    ADDRESS_LOST: Danger = "address-lost";
    /// offprint cannot read the old or the new version of a config file, so it cannot tell whether the data folders or
    /// ports change. The file is outside the input, encrypted or malformed, or it uses an unknown variable.
    ///
    /// 1. Compare the old and new files yourself. The data folders and the ports must stay the same.
    /// 2. Annotate the custom resource with `offprint.dev/allow: unreadable-config`.
    /// 3. To have offprint check later changes, keep the file in a plain ConfigMap in the input.
    UNREADABLE_CONFIG: Danger = "unreadable-config";
    /// A file that offprint wrote earlier in `--output-dir` cannot be read, so offprint cannot tell whether the change
    /// is safe. The usual cause is a merge conflict.
    ///
    /// 1. Restore the folder to the version that is deployed, and render again:
    ///    `git restore --source origin/main DIR`
    /// 2. If you cannot restore it, render with `--allow unreadable-tree`. That skips the check for every danger, so
    ///    review the change yourself.
    UNREADABLE_TREE: Danger = "unreadable-tree";
}
