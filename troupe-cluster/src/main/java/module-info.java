import org.jspecify.annotations.NullMarked;

/** The same actors on many nodes, coordinated by PostgreSQL. Start at {@code Cluster}. */
@NullMarked
@SuppressWarnings("module") // the inspector is built after this one
module dev.troupe.cluster {
    requires transitive dev.troupe.durable;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires org.bouncycastle.pkix;
    requires org.bouncycastle.provider;
    requires org.slf4j;

    exports dev.troupe.cluster;
    exports dev.troupe.cluster.spi to
            dev.troupe.inspector,
            dev.troupe.telemetry,
            dev.troupe.testkit;

    provides dev.troupe.durable.sql.ModuleTables with
            dev.troupe.cluster.member.ClusterModuleTables;

    opens dev.troupe.cluster to
            dev.troupe.durable;
}
