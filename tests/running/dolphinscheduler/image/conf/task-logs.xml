<!-- A master or worker logs to its output, and each task to a file under logs/. They look TASKLOGFILE up by name. -->
<configuration>
  <appender name="OUTPUT" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%date{HH:mm:ss} %level %logger{0}: %message%n%exception{3}</pattern></encoder>
  </appender>
  <appender name="TASKLOGFILE" class="ch.qos.logback.classic.sift.SiftingAppender">
    <filter class="org.apache.dolphinscheduler.service.log.TaskLogFilter"/>
    <discriminator class="org.apache.dolphinscheduler.service.log.TaskLogDiscriminator">
      <key>task</key>
      <logBase>logs</logBase>
    </discriminator>
    <sift>
      <appender name="${task}" class="ch.qos.logback.core.FileAppender">
        <file>logs/${task}.log</file>
        <encoder><pattern>%message%n</pattern></encoder>
      </appender>
    </sift>
  </appender>
  <root level="INFO">
    <appender-ref ref="OUTPUT"/>
    <appender-ref ref="TASKLOGFILE"/>
  </root>
</configuration>
