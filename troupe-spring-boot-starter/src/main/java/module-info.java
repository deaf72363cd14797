import org.jspecify.annotations.NullMarked;

/** Troupe in a Spring Boot 4 application. It is open, since Spring makes its beans by reflection. */
@NullMarked
open module dev.troupe.spring {
    requires transitive dev.troupe;
    requires spring.beans;
    requires spring.boot;
    requires spring.boot.autoconfigure;
    requires spring.context;
    requires spring.core;
    requires static com.zaxxer.hikari;
    requires static dev.troupe.cluster;
    requires static dev.troupe.durable;
    requires static dev.troupe.inspector;
    requires static dev.troupe.telemetry;
    requires static dev.troupe.workflow;
    requires static io.opentelemetry.api;
    requires static java.sql;
    requires static micrometer.core;
    requires static spring.boot.health;
    requires static spring.boot.jdbc;
    requires static spring.boot.sql;
    requires static spring.jdbc;
    requires static spring.tx;

    exports dev.troupe.spring;
}
