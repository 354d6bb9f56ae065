# An application whose folder holds specs or a kustomization. For a project, add the parameter `env`.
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
      # Optional. There is one for each flag.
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
    syncOptions:
    - CreateNamespace=true
