<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: importing this must pin Troupe's own artifacts and nothing else. -->
  <groupId>dev.troupe</groupId>
  <artifactId>troupe-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <name>Troupe BOM</name>
  <description>One version for all Troupe modules</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.troupe</groupId>
        <artifactId>troupe-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.troupe</groupId>
        <artifactId>troupe-durable</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.troupe</groupId>
        <artifactId>troupe-cluster</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.troupe</groupId>
        <artifactId>troupe-inspector</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.troupe</groupId>
        <artifactId>troupe-workflow</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.troupe</groupId>
        <artifactId>troupe-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.troupe</groupId>
        <artifactId>troupe-telemetry</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.troupe</groupId>
        <artifactId>troupe-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
