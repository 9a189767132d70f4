<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.spanwake</groupId>
    <artifactId>tycho</artifactId>
    <version>0.1.0</version>
    <relativePath>../../releng/tycho/pom.xml</relativePath>
  </parent>
  <artifactId>org.spanwake.ui</artifactId>
  <packaging>eclipse-plugin</packaging>
  <name>Spanwake views</name>
</project>
