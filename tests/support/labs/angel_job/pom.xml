<!-- Names Angel's jars, which include a Hadoop 2.7.3 client. Maven compiles nothing. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>lab</groupId>
  <artifactId>angel-job</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>com.tencent.angel</groupId>
      <artifactId>angel-ps-core</artifactId>
      <!-- The last release whose tasks report their iterations. -->
      <version>3.1.0</version>
    </dependency>
  </dependencies>
</project>
