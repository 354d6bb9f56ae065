# The plugin's configuration. Argo CD reads this file in the sidecar, so do not apply it to a cluster.
# An Application must name the plugin in `spec.source.plugin.name`. There is no `discover` rule, because one could
# capture an Application that is meant for a real operator.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: offprint
spec:
  generate:
    command: [offprint]
    args: [argocd, generate]
  parameters:
    static:
    - name: env
      title: Environment
      tooltip: The environment in offprint.yaml to render.
    - name: namespace
      title: Namespace
      tooltip: The namespace for objects that do not set one. Defaults to the destination's namespace.
    - name: cluster-domain
      title: Cluster domain
      tooltip: The cluster's DNS domain. Defaults to cluster.local.
    - name: api-versions
      title: API versions
      tooltip: The APIs that the cluster serves, as GROUP/VERSION. Defaults to those that Argo CD found.
      collectionType: array
    - name: image
      title: Images
      tooltip: The images that an operator would choose itself, by name.
      collectionType: map
    - name: registry
      title: Registries
      tooltip: Prefixes of image names, and the mirror to pull each from.
      collectionType: map
    - name: pass
      title: Kinds to pass through
      tooltip: Kinds to print unchanged, because an operator still manages them.
      collectionType: array
    - name: skip
      title: Procedures to leave out
      tooltip: Procedures to leave out for every custom resource, such as gate.
      collectionType: array
    - name: hash-key-file
      title: Hash key file
      tooltip: A key file in the sidecar. With it, passwords cannot be guessed from the hash of Secrets.
