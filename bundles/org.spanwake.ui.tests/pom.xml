<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.spanwake</groupId>
    <artifactId>tycho</artifactId>
    <version>0.1.0</version>
    <relativePath>../../releng/tycho/pom.xml</relativePath>
  </parent>
  <artifactId>org.spanwake.ui.tests</artifactId>
  <packaging>eclipse-test-plugin</packaging>
  <name>Spanwake workbench tests</name>
  <properties>
    <null-analysis.skip>true</null-analysis.skip>
  </properties>
  <build>
    <plugins>
      <plugin>
        <groupId>org.eclipse.tycho</groupId>
        <artifactId>tycho-surefire-plugin</artifactId>
        <configuration>
          <useUIHarness>true</useUIHarness>
          <useUIThread>true</useUIThread>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
