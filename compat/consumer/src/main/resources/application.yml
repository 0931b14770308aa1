spring.application.name: consumer
server:
  address: 127.0.0.1
  port: 0
zk.monitor.address: 127.0.0.1
management:
  endpoints.web.exposure.include: health,metrics,zklocks
  endpoint.health.show-details: always
  # Spring Boot takes this for write access. zk-lock must not.
  endpoints.access.default: unrestricted
---
spring.config.activate.on-profile: "!cloud"
zk.connect-string: ${server-address}
---
# zk-lock takes its address from Spring Cloud's client.
spring.config.activate.on-profile: cloud
spring.cloud.zookeeper.connect-string: ${server-address}
management.endpoint.zklocks.access: unrestricted
