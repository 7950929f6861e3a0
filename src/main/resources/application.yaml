# docs/configuration.md describes the settings that an operator may change.
spring:
  application:
    name: freshet
  main:
    banner-mode: "off"
  autoconfigure:
    exclude:
      # Each managed database has its own pool, transactions and repositories: see the package "database".
      - org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration
      # Errors that no controller sees go to api.problem.TomcatSetup, which answers with a problem.
      - org.springframework.boot.webmvc.autoconfigure.error.ErrorMvcAutoConfiguration
  mvc:
    formcontent:
      filter:
        enabled: false
    servlet:
      load-on-startup: 1
    publish-request-handled-events: false
  web:
    resources:
      # The console and Swagger UI name their own files. The default would serve every page in every WebJar.
      add-mappings: false
  servlet:
    multipart:
      enabled: false

server:
  address: 127.0.0.1
  tomcat:
    threads:
      # Threads start on demand. Each database limits how many may wait for it, so some are always left for the rest.
      max: 2000

management:
  endpoints:
    web:
      exposure:
        include: health, prometheus
  endpoint:
    health:
      group:
        readiness:
          include: readinessState, catalog
  health:
    diskspace:
      enabled: false
  metrics:
    distribution:
      slo:
        freshet.refresh: 10ms, 30ms, 100ms, 300ms, 1s, 3s, 10s, 30s, 2m, 10m
        freshet.schedule.delay: 100ms, 300ms, 1s, 3s, 10s, 30s, 2m, 10m

springdoc:
  api-docs:
    enabled: true
  swagger-ui:
    enabled: true
    disable-swagger-default-url: true
    try-it-out-enabled: true
  default-produces-media-type: application/json
  override-with-generic-response: false
  writer-with-order-by-keys: true

logging:
  level:
    com.zaxxer.hikari: warn
    io.zonky: warn
    org.apache.catalina: warn
    org.flywaydb: warn
    # These quote a malformed header or URL whole, with any token or password in it.
    org.apache.coyote: warn
    org.postgresql.Driver: error
    org.postgresql.util.PGPropertyUtil: error
    # The driver warns of every error that the server sends, which Freshet handles or reports itself.
    org.mariadb.jdbc: error
