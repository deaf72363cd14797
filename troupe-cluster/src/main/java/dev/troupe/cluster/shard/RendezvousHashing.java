package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.View;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Which node should own a shard, by rendezvous hashing. Every node computes the same answer from the same hosts, and
 * when a node comes or goes only the shards that it wins or had won move.
 */
public final class RendezvousHashing {
    private RendezvousHashing() {}

    /**
     * Returns the node that should own a shard. One that has refused the shard gets it only if every host has (C5). Such a
     * shard holds something that no release can read, and its other entities may still need the newest. That release has
     * refused the fewest shards, since the older ones refuse its data too.
     */
    public static long chooseMember(String type, int shard, List<Member> hosts) {
        var willing = new ArrayList<Long>(hosts.size());
        for (Member host : hosts) {
            if (!host.offer().refuses(type, shard)) {
                willing.add(host.id());
            }
        }
        return choose(type, shard, willing.isEmpty() ? withFewestRefusals(type, hosts) : willing);
    }

    private static List<Long> withFewestRefusals(String type, List<Member> hosts) {
        int fewest = hosts.stream()
                .mapToInt(host -> host.offer().refusals(type))
                .min()
                .orElse(0);
        return hosts.stream()
                .filter(host -> host.offer().refusals(type) == fewest)
                .map(Member::id)
                .toList();
    }

    /** Returns the host that wins a shard, or nobody if there is no host. */
    public static long choose(String type, int shard, Collection<Long> hosts) {
        long key = mix(((long) type.hashCode() << 32) + shard);
        long winner = View.NOBODY;
        long best = Long.MIN_VALUE;
        for (long host : hosts) {
            long score = mix(key + mix(host)); // a bijection of the host, so there are no ties
            if (score >= best) {
                best = score;
                winner = host;
            }
        }
        return winner;
    }

    /** The finalizer of SplitMix64. */
    private static long mix(long value) {
        long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}
