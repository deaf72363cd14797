package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.Offer;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.LaneEndpoint;
import java.util.BitSet;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The types that this node hosts, each with its shards. Thread-safe. */
public final class HostedTypes implements Exchange.Shards {
    private final Map<String, ShardSet> byType = new ConcurrentHashMap<>();

    /** Starts with no type. */
    public HostedTypes() {}

    /** Adds a type. */
    public void add(ShardSet shards) {
        byType.put(shards.host().type(), shards);
    }

    /** Returns a type's shards, if this node hosts it. */
    public Optional<ShardSet> find(String type) {
        return Optional.ofNullable(byType.get(type));
    }

    /** Returns the shards of each type. */
    public Collection<ShardSet> all() {
        return byType.values();
    }

    /** Returns what this node's row should say. */
    public Offer offer(boolean leaving) {
        var refused = new TreeMap<String, BitSet>();
        byType.forEach((type, shards) -> refused.put(type, shards.refusals().shards()));
        var types = new TreeSet<>(refused.keySet());
        refused.values().removeIf(BitSet::isEmpty);
        return new Offer(types, refused, leaving);
    }

    @Override
    public @Nullable LaneEndpoint endpoint(String type, int shard) {
        ShardSet shards = byType.get(type);
        return shards == null ? null : shards.endpoint(shard);
    }
}
