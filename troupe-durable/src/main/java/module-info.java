import org.jspecify.annotations.NullMarked;

/** Actors whose state, mail and timers survive a crash. Start at {@code Durable}. */
@NullMarked
@SuppressWarnings("module") // the sibling modules that get the internals are built after this one
module dev.troupe.durable {
    requires transitive dev.troupe;
    requires transitive java.sql;
    requires java.management;
    requires org.slf4j;
    // The drivers are services of java.sql, so either may be left out. This only has build tools put SQLite's on the
    // module path, where the flag for native access expects it.
    requires static org.xerial.sqlitejdbc;
    requires tools.jackson.core;
    requires tools.jackson.dataformat.cbor;

    exports dev.troupe.durable;
    exports dev.troupe.durable.records;
    exports dev.troupe.durable.codec to
            dev.troupe.cluster,
            dev.troupe.inspector,
            dev.troupe.testkit,
            dev.troupe.workflow;
    exports dev.troupe.durable.memory to
            dev.troupe.cluster,
            dev.troupe.inspector,
            dev.troupe.workflow;
    exports dev.troupe.durable.spi to
            dev.troupe.cluster,
            dev.troupe.inspector,
            dev.troupe.testkit,
            dev.troupe.workflow;
    exports dev.troupe.durable.sql to
            dev.troupe.cluster,
            dev.troupe.inspector,
            dev.troupe.testkit,
            dev.troupe.workflow;

    uses dev.troupe.durable.sql.ModuleTables;
}
