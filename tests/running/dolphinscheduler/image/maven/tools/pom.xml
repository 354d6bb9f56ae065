<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.offprint.test</groupId><artifactId>programs</artifactId><version>3.1.1</version></parent>
  <artifactId>tools</artifactId>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>${ds}</groupId><artifactId>dolphinscheduler-tools</artifactId><version>${project.version}</version>
    </dependency>
    <!-- Only the sources have the SQL that makes the tables. -->
    <dependency>
      <groupId>${ds}</groupId><artifactId>dolphinscheduler-dao</artifactId><version>${project.version}</version>
      <classifier>sources</classifier>
    </dependency>
  </dependencies>
</project>
