# Values that add both plugins to Argo CD's Helm chart. The image is yours to build from the
# Dockerfile: replace it twice. Helm replaces lists, so merge by hand any sidecars or volumes that you have.
configs:
  cmp:
    create: true
    plugins:
      offprint:
        generate:
          command: [offprint]
          args: [argocd, generate]
        parameters: &offprint-parameters
          static:
          - name: env
            title: Environment
            tooltip: The environment of offprint.yaml whose sources, flags and policy to take.
          - name: namespace
            title: Namespace
            tooltip: The namespace of documents that name none. By default the destination's.
          - name: cluster-domain
            title: Cluster domain
            tooltip: The cluster's DNS domain. By default cluster.local.
          - name: api-versions
            title: API versions
            tooltip: The APIs that the cluster serves, as GROUP/VERSION. By default what Argo CD has found.
            collectionType: array
          - name: image
            title: Images
            tooltip: The images that an operator would choose itself, by name.
            collectionType: map
          - name: registry
            title: Registries
            tooltip: Prefixes of image names, and the mirror to pull each from.
            collectionType: map
          - name: pass
            title: Kinds to pass through
            tooltip: Kinds that are left to their operator.
            collectionType: array
          - name: skip
            title: Procedures to leave out
            tooltip: Procedures that no resource gets, such as gate.
            collectionType: array
          - name: hash-key-file
            title: Hash key file
            tooltip: A file in the sidecar whose contents make the hash of Secrets an HMAC.
      offprint-kustomize:
        generate:
          command: [offprint]
          args: [argocd, generate]
        parameters: *offprint-parameters
repoServer:
  extraContainers:
  - name: offprint
    image: registry.example.com/offprint:0.1.0
    command: [/var/run/argocd/argocd-cmp-server]
    # The guard's image, as `--image offprint=REF` would give it.
    env: [{name: OFFPRINT_IMAGE, value: 'registry.example.com/offprint:0.1.0'}]
    securityContext:
      runAsNonRoot: true
      runAsUser: 999
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
    volumeMounts:
    - {name: var-files, mountPath: /var/run/argocd}
    - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
    - {name: offprint-plugins, mountPath: /home/argocd/cmp-server/config/plugin.yaml, subPath: offprint.yaml}
    - {name: offprint-tmp, mountPath: /tmp}
  - name: offprint-kustomize
    image: registry.example.com/offprint:0.1.0
    command: [/var/run/argocd/argocd-cmp-server]
    # The guard's image, as `--image offprint=REF` would give it.
    env: [{name: OFFPRINT_IMAGE, value: 'registry.example.com/offprint:0.1.0'}]
    securityContext:
      runAsNonRoot: true
      runAsUser: 999
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
    volumeMounts:
    - {name: var-files, mountPath: /var/run/argocd}
    - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
    - {name: offprint-plugins, mountPath: /home/argocd/cmp-server/config/plugin.yaml, subPath: offprint-kustomize.yaml}
    - {name: offprint-kustomize-tmp, mountPath: /tmp}
  volumes:
  - {name: offprint-plugins, configMap: {name: argocd-cmp-cm}}
  - {name: offprint-tmp, emptyDir: {}}
  - {name: offprint-kustomize-tmp, emptyDir: {}}
