# A client of ArangoDB. Check it with `offprint check`, and print it with `offprint render`.
apiVersion: scheduler.arangodb.com/v1beta1
kind: ArangoSchedulerDeployment
metadata:
  name: shell
spec:
  selector:
    matchLabels: {app: shell}
  template:
    metadata:
      labels: {app: shell}
    spec:
      containers:
        - name: shell
          image: arangodb/arangodb:3.12.4
          command: [sleep, infinity]
