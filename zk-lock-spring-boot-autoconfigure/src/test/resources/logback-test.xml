<?xml version="1.0" encoding="UTF-8"?>
<!-- Spring Boot's own defaults, also for tests that start no SpringApplication. Logback's is DEBUG, which is slow. -->
<configuration>
  <include resource="org/springframework/boot/logging/logback/defaults.xml"/>
  <include resource="org/springframework/boot/logging/logback/console-appender.xml"/>
  <logger name="org.apache.zookeeper.client.FourLetterWordMain" level="WARN"/>
  <root level="INFO">
    <appender-ref ref="CONSOLE"/>
  </root>
</configuration>
