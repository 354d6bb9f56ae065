# The watcher of one namespace. It applies what the ConfigMap `offprint-specs` holds.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: databases
resources:
- rbac.yaml
- deployment.yaml
# Elasticsearch needs rights outside the namespace, and more of them on OpenShift.
# components: [elasticsearch, openshift]
