package dev.troupe.cluster.member;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The shards that a node will take. It is the part of the node's row that changes.
 *
 * @param types the entity types that it hosts
 * @param refused by type, the shards in which it has met data that it cannot read (C5); the sets never change
 * @param leaving whether it wants no shards any longer
 */
public record Offer(Set<String> types, Map<String, BitSet> refused, boolean leaving) {
    /** Returns whether the node wants shards of a type. */
    public boolean hosts(String type) {
        return !leaving && types.contains(type);
    }

    /** Returns whether the node has met data in a shard that it cannot read. */
    public boolean refuses(String type, int shard) {
        BitSet shards = refused.get(type);
        return shards != null && shards.get(shard);
    }

    /** Returns in how many shards of a type the node has met such data. */
    public int refusals(String type) {
        BitSet shards = refused.get(type);
        return shards == null ? 0 : shards.cardinality();
    }

    /** Returns the stored form of {@link #refused}: each type, a colon and a bitmap in hex, with commas between them. */
    String refusedText() {
        return refused.entrySet().stream()
                .map(entry -> entry.getKey() + ":"
                        + HexFormat.of().formatHex(entry.getValue().toByteArray()))
                .collect(Collectors.joining(","));
    }

    static Offer parse(String types, String refused, boolean leaving) {
        return new Offer(
                split(types).collect(Collectors.toUnmodifiableSet()),
                split(refused)
                        .collect(Collectors.toUnmodifiableMap(
                                entry -> entry.substring(0, entry.lastIndexOf(':')),
                                entry -> BitSet.valueOf(
                                        HexFormat.of().parseHex(entry.substring(entry.lastIndexOf(':') + 1))))),
                leaving);
    }

    private static Stream<String> split(String list) {
        return Arrays.stream(list.split(",", -1)).filter(entry -> !entry.isEmpty());
    }
}
