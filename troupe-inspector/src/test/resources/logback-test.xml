<configuration>
  <!-- The tests crash actors on purpose. They read the log through Logs, which prints it when a test fails. -->
  <root level="INFO"/>
</configuration>
