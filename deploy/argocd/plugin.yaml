# The plugin, for a folder of specs, a kustomization or a project. Argo CD reads this file in the sidecar;
# it is not applied to a cluster. There is no `discover`, so that an application meant for a real
# operator is never captured: name the plugin in `spec.source.plugin.name`.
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
      tooltip: The environment of offprint.yaml whose sources, flags and policy to take.
    - name: namespace
      title: Namespace
      tooltip: The namespace of documents that name none. By default the destination's.
    - name: cluster-domain
      title: Cluster domain
      tooltip: The cluster's DNS domain. By default cluster.local.
    - name: api-versions
      title: API versions
      tooltip: The APIs that the cluster serves, as GROUP/VERSION. By default what Argo CD has found.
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
      tooltip: Kinds that are left to their operator.
      collectionType: array
    - name: skip
      title: Procedures to leave out
      tooltip: Procedures that no resource gets, such as gate.
      collectionType: array
    - name: hash-key-file
      title: Hash key file
      tooltip: A file in the sidecar whose contents make the hash of Secrets an HMAC.
