<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.runnel</groupId>
    <artifactId>runnel</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>runnel-actuator</artifactId>
  <description>Declares pools, reports runners and applies commands</description>

  <dependencies>
    <dependency>
      <groupId>io.runnel</groupId>
      <artifactId>runnel-manifests</artifactId>
    </dependency>
    <dependency>
      <groupId>io.runnel</groupId>
      <artifactId>runnel-schemas</artifactId>
    </dependency>
    <dependency>
      <groupId>io.runnel</groupId>
      <artifactId>runnel-github</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.runnel</groupId>
      <artifactId>runnel-rules</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.runnel</groupId>
      <artifactId>runnel-sandbox</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.20</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
