import org.jspecify.annotations.NullMarked;

/** Probes, a manual clock and seeded simulation, for testing actors. Start at {@code ActorTest}. */
@NullMarked
module dev.troupe.testkit {
    requires transitive dev.troupe;
    requires static dev.troupe.cluster;
    requires static dev.troupe.durable;
    requires static transitive org.junit.jupiter.api;

    exports dev.troupe.testkit;

    opens dev.troupe.testkit to
            org.junit.platform.commons;
}
