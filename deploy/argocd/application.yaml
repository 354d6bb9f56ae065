# An Application whose `path` holds custom resources or a kustomization. To use an environment of offprint.yaml, add
# the parameter `env`. See docs/guide/argocd.md.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: starrocks
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/databases.git
    targetRevision: HEAD
    path: starrocks
    plugin:
      name: offprint
      # Optional. docs/reference/gitops.md lists the parameters.
      parameters:
      - name: cluster-domain
        string: cluster.local
  destination:
    server: https://kubernetes.default.svc
    namespace: olap
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    # With Argo CD 3.2 or later, this makes a retry take the newest commit, so a fix need not wait:
    # retry: {limit: 5, refresh: true}
    syncOptions:
    - CreateNamespace=true
