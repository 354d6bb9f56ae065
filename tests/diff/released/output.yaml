# What 5700e60 printed for spec.yaml. Its facts give the spec's values, and miss the claim that the patch adds.
---
apiVersion: v1
kind: Service
metadata:
  name: demo-fe-search
  namespace: default
  annotations:
    argocd.argoproj.io/sync-wave: "1"
  labels:
    app.kubernetes.io/component: fe
    app.starrocks.ownerreference/name: demo
spec:
  clusterIP: None
  ports:
  - name: query-port
    appProtocol: mysql
    port: 9030
    protocol: TCP
    targetPort: 9030
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: fe
    app.starrocks.ownerreference/name: demo-fe
---
apiVersion: v1
kind: Service
metadata:
  name: demo-fe-service
  namespace: default
  annotations:
    argocd.argoproj.io/sync-wave: "1"
  labels:
    app.kubernetes.io/component: fe
    app.starrocks.ownerreference/name: demo
spec:
  ports:
  - name: http
    port: 8030
    protocol: TCP
    targetPort: 8030
  - name: rpc
    port: 9020
    protocol: TCP
    targetPort: 9020
  - name: query
    appProtocol: mysql
    port: 9030
    protocol: TCP
    targetPort: 9030
  - name: edit-log
    port: 9010
    protocol: TCP
    targetPort: 9010
  selector:
    app.kubernetes.io/component: fe
    app.starrocks.ownerreference/name: demo-fe
  type: ClusterIP
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-fe
  namespace: default
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    offprint.dev/facts: |-
      {"format":1,"owner":"StarRocksCluster/demo","step":"frontends","facts":[
       {"code":"starrocks-fe-quorum","rule":"quorum"},
       {"code":"starrocks-fewer-fe","rule":"no-scale-down"},
       {"code":"starrocks-data-removed","rule":"holds-data"},
       {"code":"starrocks-ephemeral-data","rule":"ephemeral-data","path":"/opt/starrocks/fe/meta"},
       {"code":"starrocks-data-removed","rule":"only-grows","what":"data folders","values":[]},
       {"code":"starrocks-file-owner","rule":"fixed","what":"runAsNonRoot","value":"false","to":"true"},
       {"code":"starrocks-address","rule":"keeps-name","set":"fe"},
       {"code":"starrocks-address","rule":"fixed","what":"edit_log_port","value":"9010"},
       {"code":"starrocks-run-mode","rule":"fixed","what":"run_mode","value":"shared_nothing"},
       {"code":"starrocks-upgrade","rule":"version","value":"3.5.7","after":["demo-be"],"ends":["2.5","3.5"]}]}
  labels:
    app.kubernetes.io/component: fe
    app.starrocks.ownerreference/name: demo
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: fe
      app.starrocks.ownerreference/name: demo-fe
  serviceName: demo-fe-search
  template:
    metadata:
      labels:
        app.kubernetes.io/component: fe
        app.starrocks.ownerreference/name: demo-fe
    spec:
      automountServiceAccountToken: false
      containers:
      - name: fe
        args:
        - $(FE_SERVICE_NAME)
        command:
        - /opt/starrocks/fe_entrypoint.sh
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.hostIP
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: HOST_TYPE
          value: FQDN
        - name: COMPONENT_NAME
          value: fe
        - name: FE_SERVICE_NAME
          value: demo-fe-service.default
        image: starrocks/fe-ubuntu:3.5.7
        imagePullPolicy: IfNotPresent
        lifecycle:
          preStop:
            exec:
              command:
              - /bin/bash
              - -c
              - /opt/starrocks/fe/bin/stop_fe.sh -g
        livenessProbe:
          failureThreshold: 3
          httpGet:
            path: /api/health
            port: 8030
          periodSeconds: 5
        ports:
        - name: http-port
          containerPort: 8030
          protocol: TCP
        - name: rpc-port
          containerPort: 9020
          protocol: TCP
        - name: query-port
          containerPort: 9030
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /api/health
            port: 8030
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: false
        startupProbe:
          failureThreshold: 60
          httpGet:
            path: /api/health
            port: 8030
          periodSeconds: 5
        volumeMounts:
        - name: fe-meta
          mountPath: /opt/starrocks/fe/meta
        - name: fe-log
          mountPath: /opt/starrocks/fe/log
      securityContext:
        fsGroupChangePolicy: OnRootMismatch
      terminationGracePeriodSeconds: 120
      volumes:
      - name: fe-meta
        emptyDir: {}
      - name: fe-log
        emptyDir: {}
  updateStrategy:
    rollingUpdate:
      partition: 0
    type: RollingUpdate
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: fe-meta
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
---
apiVersion: v1
kind: Service
metadata:
  name: demo-be-search
  namespace: default
  annotations:
    argocd.argoproj.io/sync-wave: "2"
  labels:
    app.kubernetes.io/component: be
    app.starrocks.ownerreference/name: demo
spec:
  clusterIP: None
  ports:
  - name: heartbeat
    port: 9050
    protocol: TCP
    targetPort: 9050
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: be
    app.starrocks.ownerreference/name: demo-be
---
apiVersion: v1
kind: Service
metadata:
  name: demo-be-service
  namespace: default
  annotations:
    argocd.argoproj.io/sync-wave: "2"
  labels:
    app.kubernetes.io/component: be
    app.starrocks.ownerreference/name: demo
spec:
  ports:
  - name: be
    port: 9060
    protocol: TCP
    targetPort: 9060
  - name: webserver
    port: 8040
    protocol: TCP
    targetPort: 8040
  - name: heartbeat
    port: 9050
    protocol: TCP
    targetPort: 9050
  - name: brpc
    port: 8060
    protocol: TCP
    targetPort: 8060
  selector:
    app.kubernetes.io/component: be
    app.starrocks.ownerreference/name: demo-be
  type: ClusterIP
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-be
  namespace: default
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    offprint.dev/facts: |-
      {"format":1,"owner":"StarRocksCluster/demo","step":"workers","facts":[
       {"code":"starrocks-fewer-be","rule":"no-scale-down"},
       {"code":"starrocks-data-removed","rule":"holds-data"},
       {"code":"starrocks-data-removed","rule":"only-grows","what":"data folders","values":["/data/be"]},
       {"code":"starrocks-file-owner","rule":"fixed","what":"runAsNonRoot","value":"false","to":"true"},
       {"code":"starrocks-address","rule":"keeps-name","set":"be"},
       {"code":"starrocks-address","rule":"fixed","what":"heartbeat_service_port","value":"9050"},
       {"code":"starrocks-upgrade","rule":"version","value":"3.5.7","ends":["2.5","3.5"]}]}
  labels:
    app.kubernetes.io/component: be
    app.starrocks.ownerreference/name: demo
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: be
      app.starrocks.ownerreference/name: demo-be
  serviceName: demo-be-search
  template:
    metadata:
      labels:
        app.kubernetes.io/component: be
        app.starrocks.ownerreference/name: demo-be
    spec:
      automountServiceAccountToken: false
      containers:
      - name: be
        args:
        - $(FE_SERVICE_NAME)
        command:
        - /opt/starrocks/be_entrypoint.sh
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.hostIP
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: HOST_TYPE
          value: FQDN
        - name: COMPONENT_NAME
          value: be
        - name: FE_SERVICE_NAME
          value: demo-fe-service
        - name: FE_QUERY_PORT
          value: "9030"
        image: starrocks/be-ubuntu:3.5.7
        imagePullPolicy: IfNotPresent
        lifecycle:
          preStop:
            exec:
              command:
              - /bin/bash
              - -c
              - /opt/starrocks/be/bin/stop_be.sh -g
        livenessProbe:
          failureThreshold: 3
          httpGet:
            path: /api/health
            port: 8040
          periodSeconds: 5
        ports:
        - name: be-port
          containerPort: 9060
          protocol: TCP
        - name: webserver-port
          containerPort: 8040
          protocol: TCP
        - name: heartbeat-port
          containerPort: 9050
          protocol: TCP
        - name: brpc-port
          containerPort: 8060
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /api/health
            port: 8040
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: false
        startupProbe:
          failureThreshold: 60
          httpGet:
            path: /api/health
            port: 8040
          periodSeconds: 5
        volumeMounts:
        - name: be-data
          mountPath: /opt/starrocks/be/storage
        - name: be-log
          mountPath: /opt/starrocks/be/log
      securityContext:
        fsGroupChangePolicy: OnRootMismatch
      terminationGracePeriodSeconds: 120
      volumes:
      - name: be-data
        hostPath:
          path: /data/be
      - name: be-log
        emptyDir: {}
  updateStrategy:
    rollingUpdate:
      partition: 0
    type: RollingUpdate
