# Has Flux apply the artifact that push-artifact.yml pushes. Set `url` to that artifact, and add a `secretRef` if it
# is private.
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: databases
  namespace: flux-system
spec:
  url: oci://registry.example.com/platform/databases
  ref: {tag: latest}
  interval: 1m
---
# Applies the root of the tree, which holds a Kustomization for each step.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: databases
  namespace: flux-system
spec:
  sourceRef: {kind: OCIRepository, name: databases}
  path: ./
  interval: 10m
  prune: true
