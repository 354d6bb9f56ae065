# The settings that the servers have no default for. All programs share this file, and each image sets its own port.
spring:
  main.banner-mode: "off"
  jackson: {time-zone: UTC, date-format: "yyyy-MM-dd HH:mm:ss"}
  cache.type: none
  messages.basename: i18n/messages
  mvc.pathmatch.matching-strategy: ant_path_matcher
  datasource.hikari.minimum-idle: 2
  quartz:
    job-store-type: jdbc
    jdbc.initialize-schema: never
    properties:
      org.quartz.scheduler.instanceId: AUTO
      org.quartz.jobStore.isClustered: true
      org.quartz.jobStore.driverDelegateClass: org.quartz.impl.jdbcjobstore.PostgreSQLDelegate
registry:
  type: zookeeper
  zookeeper:
    namespace: dolphinscheduler
    connect-string: localhost:2181
    retry-policy.max-retries: 5
alert.port: 50052
master.state-wheel-interval: 5s
springfox.documentation.auto-startup: false
python-gateway.enabled: false
metrics.enabled: true
