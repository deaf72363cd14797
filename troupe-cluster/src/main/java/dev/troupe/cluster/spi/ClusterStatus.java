package dev.troupe.cluster.spi;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.core.spi.SystemRuntime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one node knows of its cluster, for the inspector and for meters. No method blocks or reads the database. */
public interface ClusterStatus {
    /**
     * A member's lease, as it was last read.
     *
     * @param left how long it still ran then; negative if it had lapsed
     */
    record LeaseStatus(Duration length, Duration left) {}

    /**
     * A shard in which a member has met data that a newer release wrote (C5).
     *
     * @param node the member that refuses the shard
     * @param waiting whether that member still owns the shard, so that the work on that data waits for a newer host
     * @param entity the id of the first entity concerned; known only on that member
     * @param reason what could not be read; known only on that member
     */
    record RefusedShard(
            String type,
            int shard,
            long node,
            boolean waiting,
            @Nullable String entity,
            @Nullable String reason) {}

    /** Returns the status of the cluster that a system has joined, if it has. */
    static Optional<ClusterStatus> of(ActorSystem system) {
        return SystemRuntime.of(system).extensions().stream()
                .filter(ClusterStatus.Source.class::isInstance)
                .map(attachment -> ((Source) attachment).status())
                .findFirst();
    }

    /** The attachment of a node to its system. */
    interface Source {
        /** Returns the node's status. */
        ClusterStatus status();
    }

    /** Returns this node's incarnation. */
    long id();

    /** Returns whether this node holds its lease, by its own clock. If not, it serves no shard. */
    boolean holdsLease();

    /** Returns how long ago the cluster's tables were last read. All that follows is that old. */
    Duration age();

    /** Returns the members, oldest first. */
    List<NodeInfo> nodes();

    /** Returns each member's lease, by its id. */
    Map<Long, LeaseStatus> leases();

    /** Returns, in order, the types that some member hosts or that any node has ever hosted. */
    List<String> types();

    /** Returns the owner's id for each of a type's shards that has one. */
    Map<Integer, Long> owners(String type);

    /** Returns whether each shard of each hosted type is with the node that should have it, so that none is about to move. */
    boolean isBalanced();

    /** Returns the shards that members refuse, by type and number. */
    List<RefusedShard> refusedShards();
}
