collector:
  users: ["CN=system.logging.fluentd,OU=OpenShift,O=Logging"]
