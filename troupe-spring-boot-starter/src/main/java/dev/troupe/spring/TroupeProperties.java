package dev.troupe.spring;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code troupe.*} properties. One that is not set leaves the default of the builder that it goes to.
 *
 * @param name Name of the actor system. By default it is made from spring.application.name.
 * @param askTimeout Timeout of asks that name none. 30 seconds by default.
 * @param closeTimeout How long shutdown lets accepted mail run. 10 seconds by default.
 * @param stuckAfter How long a turn may last before a warning names its actor. 30 seconds by default.
 * @param addCarriers Whether to raise the JVM's virtual-thread parallelism while actors occupy every carrier.
 * @param verify Whether to check the store against the entity types and workflows, print the problems and exit, instead of starting.
 */
@ConfigurationProperties(prefix = "troupe", ignoreUnknownFields = false)
record TroupeProperties(
        @Nullable String name,
        @Nullable Duration askTimeout,
        @Nullable Duration closeTimeout,
        @Nullable Duration stuckAfter,
        @DefaultValue("true") boolean addCarriers,
        @DefaultValue("false") boolean verify,
        @DefaultValue Storage store,
        @DefaultValue Clustering cluster,
        @DefaultValue Telemetry telemetry,
        @DefaultValue Inspection inspector) {
    enum StoreType {
        /** A file on a local disk. */
        SQLITE,
        /** A PostgreSQL database. */
        POSTGRES
    }

    /**
     * Where durable actors keep their data.
     *
     * @param type Kind of store. Setting it makes the Durable bean.
     * @param file The SQLite file. It and its directories are made if they are missing.
     * @param url JDBC URL of PostgreSQL. By default Troupe connects as the application's DataSource does.
     * @param lease How long a killed process keeps the store or its shards. 5 seconds by default, and 6 in a cluster.
     * @param memoryBudget How much heap entities, runs, stored mail and projections may use. A quarter of the maximum heap by default.
     */
    record Storage(
            @Nullable StoreType type,
            @Nullable String file,
            @Nullable String url,
            @Nullable Duration lease,
            @Nullable DataSize memoryBudget) {}

    /**
     * This process as a node.
     *
     * @param enabled Whether to join the cluster of all processes that use the store, which must be PostgreSQL.
     * @param address Network address to listen on. All of them by default.
     * @param port Port to listen on. 0 picks a free one, which other nodes learn from the store.
     * @param advertisedAddress Host that other nodes dial, if it differs from the one listened on.
     * @param advertisedPort Port that other nodes dial, if it differs from the one listened on.
     * @param handoffTimeout How long a node that leaves waits for its entities to finish. 15 seconds by default.
     */
    record Clustering(
            @DefaultValue("false") boolean enabled,
            @Nullable InetAddress address,
            @DefaultValue("0") int port,
            @Nullable InetAddress advertisedAddress,
            @Nullable Integer advertisedPort,
            @Nullable Duration handoffTimeout) {}

    /**
     * What the system shows of itself.
     *
     * @param metrics Whether to publish meters, if the application has a MeterRegistry.
     * @param tracing Whether to make a span of each turn, if the application has an OpenTelemetry bean.
     * @param logContext Whether to put the actor's path and the trace id into the MDC.
     * @param flightEvents Whether to write events while a Flight Recorder recording runs.
     */
    record Telemetry(
            @DefaultValue("true") boolean metrics,
            @DefaultValue("true") boolean tracing,
            @DefaultValue("true") boolean logContext,
            @DefaultValue("true") boolean flightEvents) {}

    /**
     * The live web page.
     *
     * @param enabled Whether to serve the inspector, on a port of its own.
     * @param address Network address to listen on. Loopback by default; any other needs a token.
     * @param port Port to listen on. 0 picks a free one.
     * @param token Secret that a visitor must give.
     * @param actionToken Secret that switches on actions, such as retrying a run. It must differ from the token.
     * @param allowedHosts Host names by which the page is reached, besides localhost and IP addresses.
     * @param showContents Whether to show what messages hold and what exceptions say, and not only their types.
     */
    record Inspection(
            @DefaultValue("false") boolean enabled,
            @Nullable InetAddress address,
            @DefaultValue("7171") int port,
            @Nullable String token,
            @Nullable String actionToken,
            @DefaultValue List<String> allowedHosts,
            @DefaultValue("false") boolean showContents) {}
}
