//! Declares the errors that all systems share and that are about the input.

super::codes! {
    /// A path does not exist or cannot be opened, or a folder of the input holds a pipe or a device.
    ///
    /// 1. Check the path's spelling and permissions. Paths in `offprint.yaml` are relative to that file.
    /// 2. Fix or remove a broken link. To read from a pipe, give `-` as the path.
    UNREADABLE: Error = "unreadable";
    /// A file is not UTF-8 or UTF-16, or it holds a control character.
    ///
    /// 1. Save the file as UTF-8.
    /// 2. Remove the control character, or write it as an escape between double quotes, such as `"\e"`.
    ENCODING: Error = "encoding";
    /// The text is not valid YAML or JSON, or it has a value that Kubernetes cannot store, such as `.inf` or a custom
    /// tag.
    ///
    /// 1. Check the indentation, quotes and brackets on the marked line and on the line before it.
    /// 2. Put quotes around a value that starts with `!`, `*` or `{` and is meant as text.
    /// 3. If the file is a Helm template, run it through Helm first:
    ///    `helm template CHART | offprint render -`
    SYNTAX: Error = "syntax";
    /// A map has the same key twice.
    ///
    /// 1. If the keys belong to two objects, put a line `---` between the objects.
    /// 2. Otherwise merge the two values, and remove one of the keys.
    DUPLICATE_KEY: Error = "duplicate-key";
    /// The input or the output is larger than offprint handles. The message names the limit, and
    /// docs/reference/input.md#limits lists them all.
    ///
    /// 1. Look for a mistake, such as a replica count with an extra digit or a bracket that is not closed.
    /// 2. If one custom resource is too large, move its long values into a ConfigMap.
    /// 3. If the whole input is too large, render it in parts. Keep each cluster with its ConfigMaps and Secrets.
    LIMIT: Error = "limit";
    /// The input has no Kubernetes object. offprint fails because empty output would make Argo CD or Flux prune
    /// everything. `offprint delete` also gives this error when the cluster has no set of the given name.
    ///
    /// 1. Check the path. In a folder, offprint reads `.yaml`, `.yml` and `.json` files, and skips hidden ones.
    /// 2. If the input comes from a pipe, check that the command before it succeeded.
    /// 3. For `offprint delete`, check `--name`, `-n` and `--context`. The set may have been deleted already.
    NO_OBJECTS: Error = "no-objects";
    /// A document has no `apiVersion`, `kind` or `metadata.name`.
    ///
    /// 1. Add the missing field, or fix its spelling or indentation.
    /// 2. If the file is not a manifest, move it out of the input.
    NOT_AN_OBJECT: Error = "not-an-object";
    /// The input has a kustomization that was not given as a path of its own. Its files may be only bases and patches,
    /// so offprint does not read them as they are.
    ///
    /// 1. Give the folder of the overlay that you deploy, and offprint runs `kustomize build` on it:
    ///    `offprint render overlays/prod`
    KUSTOMIZATION: Error = "kustomization";
    /// offprint could not run `kustomize build` or `helm template`, or that command failed. The message has its output.
    ///
    /// 1. Install the program, and put it on your `PATH`. offprint runs it without plugins.
    /// 2. If the chart is missing, download it into the repository:
    ///    `helm pull --untar --untardir charts REPO/CHART`
    /// 3. Fix the error that kustomize or Helm reports.
    BUILD: Error = "build";
    /// The project file, `offprint.yaml`, is missing or lacks something that the command needs.
    ///
    /// 1. Run the command in the project file's folder, or in a folder below it. To start a project file, run:
    ///    `offprint init project > offprint.yaml`
    /// 2. Check that `--env` names one of its `environments`, and that this environment has `sources`.
    /// 3. If `offprint watch` reports a changed `namespace`, `name` or `context`, undo that or restart the watcher.
    PROJECT: Error = "project";
    /// The project file's `harden` asks for something that a workload cannot do. For example, a privileged pod cannot
    /// meet `pod-security`.
    ///
    /// 1. If the message names a setting of yours, such as `hostNetwork`, remove it from the custom resource or patch.
    /// 2. Otherwise exempt the custom resource from that part of `harden`, with an annotation such as
    ///    `offprint.dev/skip-hardening: pod-security`.
    CANNOT_HARDEN: Error = "cannot-harden";
    /// A kind is misspelt, as in `Configmap`, or it belongs to one of the operators and offprint does not render it.
    ///
    /// 1. Check the spelling. `offprint explain` lists the kinds that offprint renders.
    /// 2. If an operator in the cluster should handle this kind, add `--pass KIND` to print it unchanged.
    UNKNOWN_KIND: Error = "unknown-kind";
    /// offprint knows this kind, but under another API group or version.
    ///
    /// 1. Write the `apiVersion` that the hint gives.
    /// 2. If the object is for another operator whose kind has the same name, add `--pass KIND` instead.
    WRONG_API_VERSION: Error = "wrong-api-version";
    /// SOPS has encrypted something that offprint has to read, or something that would reach the cluster still
    /// encrypted. Flux decrypts SOPS files, but Argo CD and `offprint apply` do not.
    ///
    /// 1. Keep custom resources in plain text, and move their secret values into Secrets.
    /// 2. Encrypt only the values of those Secrets:
    ///    `sops --encrypt --encrypted-regex '^(data|stringData)$' --in-place FILE`
    /// 3. For `offprint apply`, decrypt the files with `sops --decrypt`, and pipe them in with `-` as a path.
    /// 4. For Argo CD, commit a SealedSecret or an ExternalSecret instead.
    ENCRYPTED: Error = "encrypted";
    /// A custom resource or a patch has a field that its kind does not have. The API server would drop such a field
    /// silently.
    ///
    /// 1. Check the spelling and the indentation. `offprint explain KIND.spec` lists the fields.
    /// 2. If it is a Kubernetes field that the custom resource does not offer, such as `priorityClassName`, set it with
    ///    the annotation `offprint.dev/patches`.
    /// 3. To drop the field as the operator would, put its path in the annotation `offprint.dev/ignore-fields`.
    UNKNOWN_FIELD: Error = "unknown-field";
    /// A required field is missing.
    ///
    /// 1. If you did write the field, check its indentation.
    /// 2. Otherwise add it. `offprint explain KIND.FIELD` says what it takes.
    MISSING_FIELD: Error = "missing-field";
    /// A value has the wrong type, such as a number where a string is needed.
    ///
    /// 1. If a string is needed, put the value in quotes. Without them, `yes` and `on` are booleans and `1.10` is a
    ///    number.
    /// 2. If a number or a boolean is needed, remove the quotes.
    /// 3. If a list or a map is needed, check the indentation, and start each item of a list with `- `.
    WRONG_TYPE: Error = "wrong-type";
    /// The operator or the API server would reject this value, or the pods would never start with it.
    ///
    /// 1. Look up the field with `offprint explain KIND.FIELD`, or with `kubectl explain` if it is Kubernetes' own.
    /// 2. Change the value as the hint says.
    INVALID_VALUE: Error = "invalid-value";
    /// A name, label, key, address or path breaks Kubernetes' rule for it. The hint gives the rule.
    ///
    /// 1. Change the value so that it follows the rule.
    /// 2. If a generated name is too long, shorten the custom resource's name. offprint adds suffixes to that name.
    INVALID_NAME: Error = "invalid-name";
    /// Two ports, volumes, mount paths or other items of a list have the same name or value, and they must differ.
    ///
    /// 1. Find the other item. If it is not in your input, offprint generates it, as the operator would.
    /// 2. Rename or remove your own item.
    DUPLICATE: Error = "duplicate";
    /// Two objects have the same kind, namespace and name. Either may be in the input or be generated.
    ///
    /// 1. If the input has a copy of a file, or output that you rendered earlier, remove that from the input.
    /// 2. If two custom resources generate the same name, rename the new one or move it to another namespace.
    /// 3. To change a generated object, use the annotation `offprint.dev/patches`. Do not add a copy of the object.
    DUPLICATE_OBJECT: Error = "duplicate-object";
    /// A field refers to a resource, volume, port or key that does not exist, and the cluster cannot work without it.
    ///
    /// 1. Check the spelling of the name. A resource must also be in the namespace of the one that refers to it.
    /// 2. Add what is missing to the input. offprint does not look for it in the cluster.
    MISSING_REFERENCE: Error = "missing-reference";
    /// The custom resource asks for something that needs a running operator, or that the operator cannot do either.
    ///
    /// 1. Remove the setting, and use the alternative in the hint.
    /// 2. If you cannot do without it, keep the operator for this kind, and add `--pass KIND`.
    UNSUPPORTED: Error = "unsupported";
    /// An `offprint.dev/` annotation is misspelt, or is on an object that it does not apply to.
    ///
    /// 1. Check the spelling. `offprint explain` lists the annotations.
    /// 2. Run `offprint explain offprint.dev/NAME` to see which objects take it, and move it there.
    UNKNOWN_ANNOTATION: Error = "unknown-annotation";
    /// `offprint.dev/allow` lists something that is not the code of a warning or a danger.
    ///
    /// 1. Check the spelling. `offprint explain` lists the codes.
    /// 2. If it is the code of an error, remove it and fix the error. An error cannot be accepted.
    UNKNOWN_CODE: Error = "unknown-code";
    /// A patch is malformed or cannot be applied.
    ///
    /// 1. Give each entry a `target`, such as `StatefulSet/main-fe`, and a `patch`. A map is a strategic merge patch,
    ///    and a list is a JSON Patch.
    /// 2. Render without the patch, and check that the object has the path that the patch changes.
    /// 3. Remove any change to the object's kind, name or namespace.
    INVALID_PATCH: Error = "invalid-patch";
    /// A patch's `target` matches no generated object.
    ///
    /// 1. Render without the patch, and copy the object's kind and name. Leave out the hash at the end of a Job's name.
    /// 2. Put the patch on the custom resource that generates that object. In the project file, put it only in
    ///    environments that have the object.
    /// 3. If the object is one of your own, edit it directly. Patches apply only to generated objects.
    UNMATCHED_PATCH: Error = "unmatched-patch";
    /// offprint cannot generate a Secret, because it cannot read the CA or key that the Secret is made from. Or a new
    /// CA or key would not match a Secret that is already in the input.
    ///
    /// 1. Find the CA or key that the message names. Use this cluster's own, and do not generate a new one.
    /// 2. If it is encrypted, pass a decrypted copy:
    ///    `sops --decrypt FILE | offprint secrets specs/ --decrypted -`
    /// 3. If only the cluster has it, pass the cluster's Secrets:
    ///    `kubectl -n NAMESPACE get secrets -o yaml | offprint secrets specs/ -n NAMESPACE --decrypted -`
    /// 4. If the message names a namespace that the input's Secrets were generated for, pass it with `-n`.
    CANNOT_MINT: Error = "cannot-mint";
    /// `--renew` does not name exactly one certificate that offprint generates. A CA, a key or a token cannot be
    /// renewed, because the running cluster depends on its value.
    ///
    /// 1. Choose one of the names in the hint. Write `NAMESPACE/NAME` if two namespaces have that name.
    /// 2. Include the cluster's Secrets in the input, and give the `-n` that you generated them with.
    CANNOT_RENEW: Error = "cannot-renew";
    /// The input of an Argo CD application or of `--output-dir` has no custom resource that offprint renders. Syncing
    /// the result would prune the databases.
    ///
    /// 1. Check the input's path. In Argo CD, that is the application's `source.path`.
    /// 2. If you do mean to remove every cluster, follow docs/guide/remove.md. For `--output-dir`, empty the folder
    ///    before you render.
    NO_RESOURCES: Error = "no-resources";
}
