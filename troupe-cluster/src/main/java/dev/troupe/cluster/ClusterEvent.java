package dev.troupe.cluster;

/**
 * A change in the cluster, as one node has seen it. See {@link Cluster#subscribe}.
 *
 * <!-- given: Cluster cluster -->
 * {@snippet :
 * cluster.subscribe(event -> {
 *     if (event instanceof ClusterEvent.NodeLeft(var node)) {
 *         IO.println(node.address() + " has left");
 *     }
 * });
 * }
 */
public sealed interface ClusterEvent {
    /**
     * A node is a member now. A node that lost its lease comes back under a new id.
     *
     * @param node the new member
     */
    record NodeJoined(NodeInfo node) implements ClusterEvent {}

    /**
     * A node has left, or has been declared dead.
     *
     * @param node the node as it was last seen
     */
    record NodeLeft(NodeInfo node) implements ClusterEvent {}

    /**
     * A shard has another owner than the last one seen. Its first claim is no move.
     *
     * @param type the type of its entities
     * @param shard its number, from 0 to 255
     * @param from the id of the node that had it
     * @param to the id of the node that has it
     */
    record ShardMoved(String type, int shard, long from, long to) implements ClusterEvent {}
}
