# Says once what flags would say each time. Save it as offprint.yaml. Its paths are relative to it.
#
#   offprint check               finds mistakes in every environment
#   offprint diff --base main    reviews every environment
#   offprint render              writes each environment's tree
#   offprint explain Project     describes every field
apiVersion: offprint.dev/v1
kind: Project
# Any key of an environment may stand here.
defaults:
  labels: {team: data}
  # registry: {docker.io: mirror.example.com/hub}
environments:
  dev:
    namespace: olap-dev
    sources:
    # A file, a folder or a kustomization.
    - path: specs
    # - helm: {chart: charts/kube-starrocks, release: olap, values: [dev.yaml]}
  prod:
    namespace: olap
    sources:
    - path: specs
    output: {dir: clusters/prod, layout: flux}
    harden: [pod-security, disruption-budgets, network-policies, monitors]
