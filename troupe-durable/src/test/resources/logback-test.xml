<configuration>
  <!-- The tests provoke crashes and outages, whose log lines would bury a real failure. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <root level="${troupe.log:-OFF}">
    <appender-ref ref="console"/>
  </root>
</configuration>
