<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.runnel</groupId>
    <artifactId>runnel</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>runnel-rules</artifactId>
  <description>The pure rules: a function of state and event</description>

  <dependencies>
    <dependency>
      <groupId>io.runnel</groupId>
      <artifactId>runnel-schemas</artifactId>
      <!-- So that the compiler refuses a rule that reaches for Kafka. -->
      <exclusions>
        <exclusion>
          <groupId>org.apache.kafka</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
