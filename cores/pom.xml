<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the jars. The build calls the Scala compiler itself, so a plugin edit skips Maven. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>vexlab</groupId>
  <artifactId>cores</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <scala.version>2.12.18</scala.version>
    <spinal.version>1.13.0</spinal.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.scala-lang</groupId>
      <artifactId>scala-compiler</artifactId>
      <version>${scala.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.spinalhdl</groupId>
      <artifactId>spinalhdl-core_2.12</artifactId>
      <version>${spinal.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.spinalhdl</groupId>
      <artifactId>spinalhdl-lib_2.12</artifactId>
      <version>${spinal.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.spinalhdl</groupId>
      <artifactId>spinalhdl-idsl-plugin_2.12</artifactId>
      <version>${spinal.version}</version>
    </dependency>
  </dependencies>
</project>
