import org.jspecify.annotations.NullMarked;

/** A live web page that shows a running actor system. Start at {@code Inspector}. */
@NullMarked
module dev.troupe.inspector {
    requires transitive dev.troupe;
    requires static dev.troupe.cluster;
    requires static dev.troupe.durable;
    requires static dev.troupe.workflow;
    requires jdk.httpserver;
    requires org.slf4j;
    requires tools.jackson.core;

    exports dev.troupe.inspector;
}
