package org.spanwake.engine.internal.source.jfr;

import java.util.List;
import java.util.stream.Stream;

/** Tells the code of the JDK, of other languages' runtimes and of widely used libraries from an application's. */
final class JavaLibraries {
    private static final List<String> PACKAGES =
            Stream.of("""
            java javax jakarta jdk sun com.sun kotlin kotlinx scala groovy org.codehaus clojure org.jruby
            akka play cats zio reactor rx io.reactivex io.smallrye io.vertx io.ktor io.micronaut io.quarkus io.helidon
            io.javalin io.dropwizard io.netty io.undertow io.grpc io.lettuce io.r2dbc io.micrometer io.prometheus
            io.opentelemetry io.opentracing io.jaegertracing io.github.resilience4j brave zipkin2 datadog com.newrelic
            org.apache org.eclipse org.glassfish org.jboss org.wildfly org.xnio org.springframework org.aspectj
            org.hibernate org.jooq org.jdbi org.mybatis org.postgresql org.mariadb org.h2 org.sqlite org.rocksdb
            org.redisson org.bson org.elasticsearch.client org.opensearch.client org.slf4j org.lttng org.json org.yaml
            org.bouncycastle org.conscrypt org.xerial org.jctools org.spanwake ch.qos.logback net.bytebuddy
            net.jpountz com.fasterxml com.google.common com.google.gson com.google.protobuf com.google.inject
            com.google.api com.google.cloud com.zaxxer com.mchange com.alibaba.druid com.alibaba.fastjson com.mysql
            com.microsoft.sqlserver oracle com.mongodb com.datastax com.rabbitmq com.hazelcast com.lmax com.codahale
            com.github.benmanes com.github.luben com.linecorp.armeria com.amazonaws software.amazon com.azure
            redis.clients okhttp3 okio retrofit2 feign graphql freemarker org.thymeleaf
            """.split("\\s+")).map(name -> name + ".").toList();

    private JavaLibraries() {}

    /** Whether a method, by its full name, is a library's, or is in a class that a framework generated. */
    static boolean contain(String method) {
        for (String name : PACKAGES) {
            if (method.startsWith(name)) {
                return true;
            }
        }
        int classEnd = method.lastIndexOf('.');
        return method.lastIndexOf("CGLIB$$", classEnd) >= 0 || method.lastIndexOf("$Proxy", classEnd) >= 0;
    }
}
