# Adds a sidecar for each of the plugin's two names. Build the image from offprint's Dockerfile, and set it with
# `images` in your kustomization.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
      # Listed here so that it stays the first container, where `kubectl logs` and other patches expect it.
      - name: argocd-repo-server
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
      - {name: offprint-plugins, configMap: {name: offprint-plugins}}
      - {name: offprint-tmp, emptyDir: {}}
      - {name: offprint-kustomize-tmp, emptyDir: {}}
