<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.troupe</groupId>
    <artifactId>troupe-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>troupe-core</artifactId>
  <name>Troupe Core</name>
  <description>Typed, supervised actors whose handlers are plain blocking Java</description>

  <properties>
    <test.forks>1</test.forks>
    <test.jit>-XX:TieredStopAtLevel=4</test.jit>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.reactivestreams</groupId>
      <artifactId>reactive-streams-tck-flow</artifactId>
      <version>1.0.4</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>junit</groupId>
          <artifactId>junit</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <profiles>
    <!-- The scheduler sizes itself by the processor count. -Dtest=... leaves these runs out. -->
    <profile>
      <id>processor-counts</id>
      <activation>
        <property>
          <name>!test</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>1-processor</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <test>StressTest,BlockingTest</test>
                  <argLine>@{argLine} -XX:ActiveProcessorCount=1</argLine>
                  <reportNameSuffix>1-processor</reportNameSuffix>
                </configuration>
              </execution>
              <execution>
                <id>16-processors</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <test>StressTest</test>
                  <argLine>@{argLine} -XX:ActiveProcessorCount=16</argLine>
                  <reportNameSuffix>16-processors</reportNameSuffix>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
