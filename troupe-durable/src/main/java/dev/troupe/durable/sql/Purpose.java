package dev.troupe.durable.sql;

/** What a connection is for. Each purpose has connections of its own, so none waits for a connection behind another. */
public enum Purpose {
    /** The node's commits. */
    WRITER(1),
    /** The node's join and heartbeats. */
    LEASE(1),
    /** A cluster's members and shards. */
    MEMBERSHIP(1),
    /** Loading entities, and finding their mail and timers. */
    LOADS(4),
    /** Projections, pruning and administrative queries. */
    OTHER(3);

    private final int connections;

    Purpose(int connections) {
        this.connections = connections;
    }

    /** Returns the most connections that it has to PostgreSQL. */
    int connections() {
        return connections;
    }
}
