# Runs `offprint watch` for one namespace, on the specs in the ConfigMap `offprint-specs`. See docs/reference/watch.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: databases
resources:
- rbac.yaml
- deployment.yaml
# Elasticsearch needs rights outside the namespace, and more of them on OpenShift.
# components: [elasticsearch, openshift]
