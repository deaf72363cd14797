import org.jspecify.annotations.NullMarked;

/** Typed, supervised actors whose handlers are plain blocking Java. Start at {@code ActorSystem}. */
@NullMarked
@SuppressWarnings("module") // the sibling modules are built after this one
module dev.troupe {
    requires transitive org.jspecify;
    requires jdk.management;
    requires org.slf4j;

    exports dev.troupe;
    exports dev.troupe.core.spi to
            dev.troupe.cluster,
            dev.troupe.durable,
            dev.troupe.inspector,
            dev.troupe.spring,
            dev.troupe.telemetry,
            dev.troupe.testkit,
            dev.troupe.workflow;
    exports dev.troupe.core.spi.flow to
            dev.troupe.durable,
            dev.troupe.workflow;
    exports dev.troupe.core.spi.log to
            dev.troupe.cluster,
            dev.troupe.durable,
            dev.troupe.inspector,
            dev.troupe.telemetry,
            dev.troupe.testkit,
            dev.troupe.workflow;
    exports dev.troupe.core.spi.mail to
            dev.troupe.cluster,
            dev.troupe.durable,
            dev.troupe.inspector,
            dev.troupe.telemetry,
            dev.troupe.testkit,
            dev.troupe.workflow;
    exports dev.troupe.core.spi.metrics to
            dev.troupe.cluster,
            dev.troupe.durable,
            dev.troupe.inspector,
            dev.troupe.telemetry,
            dev.troupe.testkit,
            dev.troupe.workflow;
    exports dev.troupe.core.spi.thread to
            dev.troupe.cluster,
            dev.troupe.durable,
            dev.troupe.inspector,
            dev.troupe.telemetry,
            dev.troupe.testkit,
            dev.troupe.workflow;
    exports dev.troupe.core.spi.trace to
            dev.troupe.cluster,
            dev.troupe.durable,
            dev.troupe.inspector,
            dev.troupe.telemetry,
            dev.troupe.testkit,
            dev.troupe.workflow;
    exports dev.troupe.core.schedule to
            dev.troupe.testkit;

    opens dev.troupe to
            dev.troupe.durable;
}
