# Adds the offprint plugin to Argo CD. List this folder under `components` in the kustomization that installs Argo CD.
# See docs/guide/argocd.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
- name: offprint-plugins
  files:
  - offprint.yaml=plugin.yaml
  - offprint-kustomize.yaml=plugin-kustomize.yaml
patches:
- path: repo-server-patch.yaml
  target: {kind: Deployment, name: argocd-repo-server}
configurations: [image-fields.yaml]
