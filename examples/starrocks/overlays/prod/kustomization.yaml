# A quorum of frontends, each on a node of its own. Render it with `offprint render overlays/prod`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: analytics
resources:
- ../../base
- disruption-budget.yaml
patches:
- path: size.yaml
- path: spread.yaml
