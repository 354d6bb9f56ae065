# A repository with two environments: dev comes from values for StarRocks' Helm chart, and prod from a kustomize
# overlay. docs/guide/helm-chart.md explains the first. Download the chart once, and commit it:
#
#   helm pull kube-starrocks --repo https://starrocks.github.io/starrocks-kubernetes-operator --untar --untardir charts
apiVersion: offprint.dev/v1
kind: Project
defaults:
  labels: {team: analytics}
  # The PriorityClass `databases` and each environment's namespace must already exist in the cluster.
  patches:
  - target: "*/*"
    patch: {spec: {template: {spec: {priorityClassName: databases}}}}
environments:
  dev:
    namespace: analytics-dev
    sources:
    - helm: {chart: charts/kube-starrocks, release: analytics, values: [dev/values.yaml]}
    output: {dir: clusters/dev, layout: flux}
  prod:
    sources:
    - path: prod
    output: {dir: clusters/prod, layout: flux}
    apiVersionsFile: prod/api-versions.txt
    harden: [pod-security, disruption-budgets, network-policies, monitors]
