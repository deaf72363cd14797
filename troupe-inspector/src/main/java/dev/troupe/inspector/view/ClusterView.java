package dev.troupe.inspector.view;

import dev.troupe.cluster.NodeInfo;
import dev.troupe.cluster.spi.ClusterStatus;
import dev.troupe.core.spi.SystemRuntime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as this node last read it. This class is loaded only if {@code troupe-cluster} is there.
 *
 * @param stale whether that was too long ago to tell how the nodes are
 */
record ClusterView(long ageMillis, boolean stale, List<Node> nodes, List<Shards> shards, Paged<Refusal> refused) {
    private static final int SHARDS = 256;
    private static final Duration FRESH = Duration.ofSeconds(3); // the tables are read twice a second

    enum State {
        UP,
        LEAVING,
        UNREACHABLE,
        LEASE_LAPSED,
        UNKNOWN
    }

    /** The id is text, since a browser's numbers hold only 53 bits. The lease is what was left at the last read. */
    record Node(
            String id,
            String name,
            String address,
            List<String> types,
            State state,
            boolean self,
            @Nullable Long leaseLeftMillis) {}

    /** For each shard of a type, its owner's place among the nodes, or -1. */
    record Shards(String type, boolean hosted, List<Integer> owners) {}

    /** A shard in which a node has met data of a newer release (C5). */
    record Refusal(
            String type,
            int shard,
            String node,
            boolean waiting,
            @Nullable String entity,
            @Nullable String reason) {}

    static boolean areIn(SystemRuntime systemRuntime) {
        return ClusterStatus.of(systemRuntime.system()).isPresent();
    }

    /** Returns the types that the cluster knows, and that no node hosts. It does not read the store. */
    static List<String> unhosted(SystemRuntime systemRuntime) {
        return ClusterStatus.of(systemRuntime.system()).stream()
                .flatMap(cluster -> cluster.types().stream().filter(type -> !isHosted(type, cluster.nodes())))
                .toList();
    }

    private static boolean isHosted(String type, List<NodeInfo> members) {
        return members.stream().anyMatch(member -> member.types().contains(type));
    }

    static ClusterView of(ViewContext context, RequestParameters query) {
        ClusterStatus cluster = ClusterStatus.of(context.systemRuntime.system())
                .orElseThrow(() -> new RequestRefusedException(404, "This system is in no cluster."));
        boolean stale = cluster.age().compareTo(FRESH) > 0;
        List<NodeInfo> members = cluster.nodes();
        List<Long> ids = members.stream().map(NodeInfo::id).toList();
        return new ClusterView(
                cluster.age().toMillis(),
                stale,
                members.stream().map(member -> row(member, cluster, stale)).toList(),
                cluster.types().stream()
                        .map(type -> new Shards(type, isHosted(type, members), places(cluster.owners(type), ids)))
                        .toList(),
                Paged.of(
                        cluster.refusedShards(),
                        query.number("after"),
                        Paged.SIZE,
                        shard -> row(shard, context.contents)));
    }

    private static Node row(NodeInfo member, ClusterStatus cluster, boolean stale) {
        boolean self = member.id() == cluster.id();
        ClusterStatus.LeaseStatus lease = cluster.leases().get(member.id());
        State state;
        if (self
                ? !cluster.holdsLease()
                : !stale && lease != null && lease.left().isNegative()) {
            state = State.LEASE_LAPSED;
        } else if (stale) {
            state = State.UNKNOWN;
        } else {
            state = !member.reachable() ? State.UNREACHABLE : member.leaving() ? State.LEAVING : State.UP;
        }
        return new Node(
                Long.toString(member.id()),
                member.name(),
                member.address(),
                member.types().stream().sorted().toList(),
                state,
                self,
                lease == null || stale ? null : lease.left().toMillis());
    }

    private static Refusal row(ClusterStatus.RefusedShard shard, ContentPolicy contents) {
        String reason = shard.reason();
        return new Refusal(
                shard.type(),
                shard.shard(),
                Long.toString(shard.node()),
                shard.waiting(),
                shard.entity(),
                reason == null || !contents.shown() ? null : DisplayText.clip(reason));
    }

    private static List<Integer> places(Map<Integer, Long> owners, List<Long> ids) {
        return IntStream.range(0, SHARDS)
                .mapToObj(shard -> owners.containsKey(shard) ? ids.indexOf(owners.get(shard)) : -1)
                .toList();
    }
}
