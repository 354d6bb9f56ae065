# As in Apache's images, each server reads and watches ConfigMaps. That is what the Role is for.
spring.cloud.kubernetes:
  reload: {enabled: true, mode: event}
  config.sources: [{name: "${spring.application.name}"}]
