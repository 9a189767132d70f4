<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.spanwake</groupId>
    <artifactId>tycho</artifactId>
    <version>0.1.0</version>
    <relativePath>../tycho/pom.xml</relativePath>
  </parent>
  <artifactId>org.spanwake.site</artifactId>
  <packaging>eclipse-repository</packaging>
  <name>Spanwake update site</name>
  <build>
    <finalName>spanwake-site</finalName>
  </build>
</project>
