# Not a custom resource, so offprint passes it through.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: analytics-fe
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.starrocks.ownerreference/name: analytics-fe
