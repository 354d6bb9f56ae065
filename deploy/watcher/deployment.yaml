# Build the image from offprint's Dockerfile, and set it with `images` in your kustomization.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: offprint
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: offprint}
  template:
    metadata:
      labels: {app.kubernetes.io/name: offprint}
    spec:
      serviceAccountName: offprint
      # More than `--shutdown-delay` and `--shutdown-timeout` together.
      terminationGracePeriodSeconds: 30
      securityContext:
        # No user or group is set here: the image has its own, and OpenShift refuses a pod that sets them.
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: offprint}
      containers:
      - name: offprint
        image: registry.example.com/offprint:0.1.0
        args:
        - watch
        - /specs
        - --name=databases
        - --namespace=$(NAMESPACE)
        - --leader-elect
        # For the probes and Prometheus. With IPv6 it is `[::]:8080`.
        - --listen=0.0.0.0:8080
        env:
        - name: NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        ports:
        - {name: http, containerPort: 8080}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          timeoutSeconds: 5
        resources:
          requests: {cpu: 20m, memory: 128Mi}
          limits: {memory: 512Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        # Do not use `subPath`, because the kubelet never updates such a mount.
        - {name: specs, mountPath: /specs, readOnly: true}
      volumes:
      - name: specs
        configMap: {name: offprint-specs}
