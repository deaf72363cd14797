package dev.troupe.durable.runtime;

import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.turn.NodeContext;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Finds what waits in the store for types that no node hosts, which no host's gauge can report. Reading its gauge adds one
 * gauge for each such type. The oldest node publishes those.
 */
final class UnhostedTypes {
    private static final long MOST_COUNTED = 10_000;

    private static final List<Query<String>> NEXT_TYPE = Stream.of("mail", "timer", "dead_letter")
            .map(table -> new Query<>(
                    "after text",
                    "SELECT type FROM troupe_" + table + " WHERE type > :after ORDER BY type LIMIT 1",
                    Row::text))
            .toList();
    private static final Query<Long> WAITING = new Query<>("type text, now bigint, most bigint", """
            SELECT (SELECT count(*) FROM (SELECT 1 FROM troupe_mail WHERE type = :type LIMIT :most) mail)
              + (SELECT count(*) FROM (SELECT 1 FROM troupe_timer WHERE type || '' = :type AND due <= :now LIMIT :most) timers)
              + (SELECT count(*) FROM (SELECT 1 FROM troupe_dead_letter WHERE type = :type LIMIT :most) letters)
            WHERE 0 = (SELECT count(*) FROM troupe_index_host h JOIN troupe_node n ON n.id = h.node WHERE h.type = :type)""", Row::number);
    private static final Query<Long> OLDER_NODE =
            new Query<>("node bigint", "SELECT id FROM troupe_node WHERE id < :node LIMIT 1", Row::number);

    private final NodeContext node;
    private final StoreGauges gauges;
    private final BooleanSupplier closed;
    private volatile Map<String, Long> waiting = Map.of();
    private volatile boolean oldest;

    private UnhostedTypes(NodeContext node, StoreGauges gauges, BooleanSupplier closed) {
        this.node = node;
        this.gauges = gauges;
        this.closed = closed;
    }

    static void watch(NodeContext node, StoreGauges gauges, BooleanSupplier closed) {
        var id = new StoreGauge.Id(StoreGauge.Kind.UNHOSTED_TYPES, "", "");
        gauges.add(new StoreGauge(id, new UnhostedTypes(node, gauges, closed)::find, () -> true), closed);
    }

    private double find() {
        Reads reads = node.reader().impatient();
        var found = new TreeMap<String, Long>();
        NEXT_TYPE.stream()
                .flatMap(next -> Stream.iterate(
                                reads.read(next, ""), row -> !row.isEmpty(), row -> reads.read(next, row.getFirst()))
                        .map(List::getFirst))
                .distinct()
                .forEach(type -> reads.read(WAITING, type, node.nowMillis(), MOST_COUNTED).stream()
                        .filter(count -> count > 0)
                        .forEach(count -> found.put(type, count)));
        oldest = reads.read(OLDER_NODE, node.lease().node()).isEmpty();
        Map<String, Long> known = waiting;
        waiting = found;
        found.keySet().stream().filter(type -> !known.containsKey(type)).forEach(this::addGauge);
        return found.size();
    }

    private void addGauge(String type) {
        var id = new StoreGauge.Id(StoreGauge.Kind.UNHOSTED_WORK, type, "");
        gauges.add(
                new StoreGauge(id, () -> (double) waiting.getOrDefault(type, 0L), () -> oldest),
                () -> closed.getAsBoolean() || !waiting.containsKey(type));
    }
}
