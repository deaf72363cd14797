package dev.troupe.cluster.member;

import java.util.List;
import java.util.Map;

/**
 * The cluster's tables at one moment. It may be out of date by the time that it is used, so it only says where to try. A
 * part that has not changed since the view before is the very same object.
 *
 * @param number counts this node's reads; see {@link ViewSource#begun}
 * @param self the incarnation that read it
 * @param members by incarnation
 * @param shards by type, and then by number; a shard that was never claimed is missing
 * @param heartbeats by incarnation, also for nodes that have yet to write their member row
 * @param lastCommit a commit that is no older than any that came before this node's claims
 */
public record View(
        long number,
        long self,
        Map<Long, Member> members,
        Map<String, Map<Integer, Claim>> shards,
        Map<Long, Heartbeat> heartbeats,
        long lastCommit) {
    /** No node. Incarnations start at 1. */
    public static final long NOBODY = 0;

    /** Before the first read. */
    public static final View EMPTY = new View(0, NOBODY, Map.of(), Map.of(), Map.of(), 0);

    private static final Claim NEVER_CLAIMED = new Claim(NOBODY, 0, NOBODY);

    /**
     * A shard's row.
     *
     * @param owner the one node that may run its entities, or {@link #NOBODY}
     * @param epoch how often it has been claimed
     * @param settling the last owner, while what the entities sent from there is still on its way, or {@link #NOBODY}
     */
    public record Claim(long owner, long epoch, long settling) {}

    /**
     * A node's lease, by the database's clock.
     *
     * @param renewedAtMillis when it was last renewed
     * @param leftMillis how long it still ran when it was read; negative if it had lapsed
     */
    public record Heartbeat(long renewedAtMillis, long leaseMillis, long leftMillis) {}

    /** Returns a shard's row. */
    public Claim claim(String type, int shard) {
        return shards.getOrDefault(type, Map.of()).getOrDefault(shard, NEVER_CLAIMED);
    }

    /** Returns the nodes that want shards of a type. */
    public List<Member> hosts(String type) {
        return members.values().stream()
                .filter(member -> member.offer().hosts(type))
                .toList();
    }

    /** Returns whether the node that read it has its row in it. */
    public boolean includesSelf() {
        return members.containsKey(self);
    }
}
