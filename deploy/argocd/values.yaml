# Values that add the offprint plugin to Argo CD's Helm chart. Build the image from offprint's Dockerfile, and replace
# each registry.example.com/offprint:0.1.0 below with it. Helm replaces lists instead of merging them, so copy in any
# sidecars or volumes that you already have.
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
            tooltip: The environment in offprint.yaml to render.
          - name: namespace
            title: Namespace
            tooltip: The namespace for objects that do not set one. Defaults to the destination's namespace.
          - name: cluster-domain
            title: Cluster domain
            tooltip: The cluster's DNS domain. Defaults to cluster.local.
          - name: api-versions
            title: API versions
            tooltip: The APIs that the cluster serves, as GROUP/VERSION. Defaults to those that Argo CD found.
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
            tooltip: Kinds to print unchanged, because an operator still manages them.
            collectionType: array
          - name: skip
            title: Procedures to leave out
            tooltip: Procedures to leave out for every custom resource, such as gate.
            collectionType: array
          - name: hash-key-file
            title: Hash key file
            tooltip: A key file in the sidecar. With it, passwords cannot be guessed from the hash of Secrets.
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
    # The image for the guard, the Job that refuses dangerous changes.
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
    # The image for the guard, the Job that refuses dangerous changes.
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
