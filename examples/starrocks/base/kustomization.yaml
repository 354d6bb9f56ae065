apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- cluster.yaml
configMapGenerator:
- {name: fe-conf, files: [fe.conf]}
- {name: be-conf, files: [be.conf]}
generatorOptions:
  # offprint restarts the pods that read a changed file, so the names need no hash.
  disableNameSuffixHash: true
