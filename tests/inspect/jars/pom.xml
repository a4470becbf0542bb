<!-- What other compilers make, for the comparison with javap, and Guava for the benchmark. `mvn -f` this fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>classwalk</groupId>
  <artifactId>jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <outputDirectory>${project.basedir}/../../../target/jars</outputDirectory>
    <excludeTransitive>true</excludeTransitive>
    <mdep.stripVersion>true</mdep.stripVersion>
  </properties>

  <dependencies>
    <dependency><groupId>org.scala-lang</groupId><artifactId>scala-library</artifactId><version>3.10.1</version></dependency>
    <dependency><groupId>org.clojure</groupId><artifactId>clojure</artifactId><version>1.12.8</version></dependency>
    <dependency><groupId>org.apache.groovy</groupId><artifactId>groovy</artifactId><version>6.0.2</version></dependency>
    <dependency><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-stdlib</artifactId><version>2.5.0</version></dependency>
    <dependency><groupId>org.eclipse.jdt</groupId><artifactId>ecj</artifactId><version>3.47.0</version></dependency>
    <dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId><version>33.8.0-jre</version></dependency>
  </dependencies>

  <build>
    <defaultGoal>org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies</defaultGoal>
  </build>
</project>
