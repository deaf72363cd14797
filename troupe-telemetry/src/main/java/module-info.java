import org.jspecify.annotations.NullMarked;

/** Metrics, spans, log context and Flight Recorder events for actors. Each needs only its own library. */
@NullMarked
module dev.troupe.telemetry {
    requires transitive dev.troupe;
    requires org.slf4j;
    requires static io.opentelemetry.api;
    requires static io.opentelemetry.context;
    requires static jdk.jfr;
    requires static micrometer.core;

    exports dev.troupe.telemetry;
}
