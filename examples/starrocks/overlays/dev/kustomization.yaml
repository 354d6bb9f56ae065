# One small pod of each kind. Render it with `offprint render overlays/dev`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: analytics-dev
resources:
- ../../base
patches:
- path: size.yaml
configMapGenerator:
- {name: fe-conf, behavior: replace, files: [fe.conf]}
