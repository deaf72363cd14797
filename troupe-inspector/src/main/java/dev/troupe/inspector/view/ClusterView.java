package dev.troupe.inspector.view;

import dev.troupe.cluster.NodeInfo;
import dev.troupe.cluster.spi.ClusterStatus;
import dev.troupe.core.spi.SystemRuntime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The cluster as this node last read it. This class is loaded only if {@code troupe-cluster} is there. */
record ClusterView(List<Node> nodes, List<Shards> shards) {
    private static final int SHARDS = 256;

    enum State {
        UP,
        LEAVING,
        UNREACHABLE
    }

    /** The id is text, since a browser's numbers hold only 53 bits. */
    record Node(String id, String name, String address, List<String> types, State state, boolean self) {}

    /** For each shard of a type, its owner's place among the nodes, or -1. */
    record Shards(String type, List<Integer> owners) {}

    static boolean areIn(SystemRuntime systemRuntime) {
        return ClusterStatus.of(systemRuntime.system()).isPresent();
    }

    static ClusterView of(ViewContext context) {
        return ClusterStatus.of(context.systemRuntime.system())
                .map(ClusterView::of)
                .orElse(new ClusterView(List.of(), List.of()));
    }

    private static ClusterView of(ClusterStatus cluster) {
        List<NodeInfo> members = cluster.nodes();
        List<Long> ids = members.stream().map(NodeInfo::id).toList();
        return new ClusterView(
                members.stream().map(member -> row(member, cluster.id())).toList(),
                cluster.types().stream()
                        .map(type -> new Shards(type, places(cluster.owners(type), ids)))
                        .toList());
    }

    private static Node row(NodeInfo member, long self) {
        return new Node(
                Long.toString(member.id()),
                member.name(),
                member.address(),
                member.types().stream().sorted().toList(),
                !member.reachable() ? State.UNREACHABLE : member.leaving() ? State.LEAVING : State.UP,
                member.id() == self);
    }

    private static List<Integer> places(Map<Integer, Long> owners, List<Long> ids) {
        return IntStream.range(0, SHARDS)
                .mapToObj(shard -> owners.containsKey(shard) ? ids.indexOf(owners.get(shard)) : -1)
                .toList();
    }
}
