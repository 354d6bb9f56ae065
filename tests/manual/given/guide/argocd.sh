# shellcheck shell=bash
# A stand-in for Argo CD's manifests, with the one Deployment that the component patches.
mkdir argocd
cat >argocd/install.yaml <<'END'
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-repo-server}
spec:
  template:
    spec:
      containers: [{name: argocd-repo-server, image: argocd}]
END
