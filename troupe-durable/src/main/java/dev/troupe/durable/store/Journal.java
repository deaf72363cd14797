package dev.troupe.durable.store;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Entities, their events and their snapshots. An entity gets a number with its first event, and its events count from 1.
 * One journal row holds the events that an entity added in one commit.
 *
 * <p>A row with a negative count is a base row: it has replaced all rows before it, whose numbers it leaves unused.
 *
 * <p>The feed lists, per commit and type, the journal rows that were added: 16 bytes each, the entity's number and the
 * row's last event. It is far cheaper to write than a second index. Its {@code id} follows the order of the commits of any
 * one entity, but not the order in which rows become visible. So {@code position} starts as 0, and a reader that must not
 * miss a late commit numbers the rows that it can see, by {@code id}, and then follows the positions.
 */
public final class Journal {
    /**
     * How far an entity's records reach.
     *
     * @param entity its number, or 0 if it has no events
     * @param snapshotSeq the last event in its snapshot, whether or not that is usable, or 0
     */
    public record Head(long entity, long lastSeq, long snapshotSeq) {}

    /** A journal row. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Entry(long lastSeq, byte[] data) {
        /** Returns the row's events, or throws {@link IllegalArgumentException} if it is damaged. */
        public Events open(long entity) {
            ByteBuffer in = Checksum.open(data, salt(entity, lastSeq));
            return new Events(lastSeq - Math.abs(in.getInt()) + 1, in.getLong(), Checksum.rest(in));
        }

        /** Returns whether a row that {@link #open} has accepted has replaced all rows before it. */
        public boolean isBase(long entity) {
            return Checksum.open(data, salt(entity, lastSeq)).getInt() < 0;
        }
    }

    /** Encoded events, one after another, and when they were committed. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Events(long firstSeq, long atMillis, byte[] encoded) {}

    /** A row of the feed. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Listed(long position, long id, byte[] entries) {
        Stream<Long> entities() {
            var buffer = ByteBuffer.wrap(entries);
            return IntStream.range(0, entries.length / (2 * Long.BYTES))
                    .mapToObj(i -> buffer.getLong(i * 2 * Long.BYTES));
        }

        /** Gives the entity's number and the last event of each journal row that it lists. */
        public void forEach(BiConsumer<Long, Long> action) {
            for (var in = ByteBuffer.wrap(entries); in.hasRemaining(); ) {
                action.accept(in.getLong(), in.getLong());
            }
        }
    }

    /**
     * How far an entity's journal reaches.
     *
     * @param id null if no entity has the number
     */
    public record End(long entity, @Nullable String id, long lastSeq) {}

    /** The most rows that {@link #LISTED} gives. */
    public static final int LISTED_ROWS = 64;

    /** Takes a type, and the position and id to read after. */
    public static final Query<Listed> LISTED = new Query<>(
            "type text, position bigint, row bigint",
            """
            SELECT position, id, entries FROM troupe_feed
            WHERE type = :type AND (position, id) > (:position, :row) ORDER BY position, id LIMIT\s""" + LISTED_ROWS,
            row -> new Listed(row.number(), row.number(), row.bytes()));

    /** Takes an entity's number. Gives one row. */
    public static final Query<End> END =
            new Query<>("entity bigint", """
            SELECT :entity AS number, (SELECT e.entity FROM troupe_entity e WHERE e.number = :entity) AS id,
              (SELECT max(last_seq) FROM troupe_journal j WHERE j.entity = :entity) AS last_seq""", row -> new End(row.number(), row.textOrNull(), row.number()));

    /** Takes the type and the id. Gives one row. */
    public static final Query<Head> HEAD =
            new Query<>("type text, entity text", """
            SELECT e.number, (SELECT max(last_seq) FROM troupe_journal j WHERE j.entity = e.number), s.seq
            FROM (SELECT 1) one
            LEFT JOIN troupe_entity e ON e.type = :type AND e.entity = :entity
            LEFT JOIN troupe_snapshot s ON s.entity = e.number""", row -> new Head(row.number(), row.number(), row.number()));

    /** Takes an entity's number, the event to read after, the most rows to read, and a size in bytes. */
    public static final Query<Entry> PAGE =
            Query.page("entity bigint, after bigint, count bigint", """
            SELECT last_seq AS position, data FROM troupe_journal
            WHERE entity = :entity AND last_seq > :after ORDER BY last_seq LIMIT :count""", row -> new Entry(row.number(), row.bytes()));

    /** Takes a type, the id to list after, and how many to list. */
    public static final Query<String> IDS = new Query<>(
            "type text, after text, count bigint",
            "SELECT entity FROM troupe_entity WHERE type = :type AND entity > :after ORDER BY entity LIMIT :count",
            Row::text);

    private static final Sql CREATE = new Sql(
            "type text, entity text, number bigint", "INSERT INTO troupe_entity SELECT :type, :entity, :number {rows}");
    private static final Sql APPEND = new Sql(
            "entity bigint, last bigint, data bytea", "INSERT INTO troupe_journal SELECT :entity, :last, :data {rows}");
    private static final Sql DROP_REPLACED = new Sql(
            "entity bigint, first bigint, last bigint",
            "DELETE FROM troupe_journal {rows} WHERE entity = :entity AND last_seq BETWEEN :first AND :last");
    private static final Sql FEED =
            new Sql("type text, entries bytea", "INSERT INTO troupe_feed SELECT :type, 0, :id, :entries {rows}");
    private static final Sql SNAPSHOT = new Sql("entity bigint, seq bigint, version bigint, data bytea", """
            INSERT INTO troupe_snapshot SELECT :entity, :seq, :version, :data {rows} WHERE true
            ON CONFLICT (entity) DO UPDATE SET seq = excluded.seq, version = excluded.version, data = excluded.data""");
    private static final String IF_PROJECTED =
            " WHERE EXISTS (SELECT 1 FROM troupe_projection p WHERE p.type = gone.type)";
    private static final Sql KEEP_LAST =
            new Sql("entity bigint, last bigint, type text, name text, data bytea", """
            INSERT INTO troupe_departed SELECT * FROM (
              SELECT :entity AS number, :last AS last_seq, :type AS type, :name AS entity, :commit AS erased_by,
                0 AS position, :data AS data {rows}) gone""" + IF_PROJECTED);

    // SQLite runs statements in the order in which they were made, so this one stands before ERASE.
    private static final Sql KEEP = new Sql("entity bigint, type text, name text", """
            INSERT INTO troupe_departed SELECT j.entity, j.last_seq, gone.type, gone.name, gone.erased_by, 0, j.data
            FROM (SELECT :entity AS number, :type AS type, :name AS name, :commit AS erased_by {rows}) gone
            JOIN troupe_journal j ON j.entity = gone.number""" + IF_PROJECTED);
    private static final List<Sql> ERASE = List.of(
            new Sql("entity bigint", "DELETE FROM troupe_entity {rows} WHERE number = :entity"),
            new Sql("entity bigint", "DELETE FROM troupe_journal {rows} WHERE entity = :entity"),
            new Sql("entity bigint", "DELETE FROM troupe_snapshot {rows} WHERE entity = :entity"));

    private Journal() {}

    /** Gives an entity its number. */
    public static Change create(Address address, long entity) {
        return Change.of(CREATE, address.type(), address.id(), entity);
    }

    /** Replaces an entity's snapshot. */
    public static Change snapshot(long entity, long seq, long version, byte[] state) {
        byte[] data = Checksum.seal(Checksum.allocate(state.length).put(state), salt(entity, seq));
        return Change.keyed(List.of(SNAPSHOT, entity), SNAPSHOT, entity, seq, version, data);
    }

    /** Returns a snapshot's encoded state, or throws {@link IllegalArgumentException} if it is damaged. */
    static byte[] openSnapshot(Head head, byte[] data) {
        return Checksum.rest(Checksum.open(data, salt(head.entity(), head.snapshotSeq())));
    }

    /** Copies the rows of an entity that is being erased to {@link DeletedEvents}, if its type has a projection. */
    public static Change keepForProjections(Address address, long entity) {
        return Change.of(KEEP, entity, address.type(), address.id());
    }

    /** Adds the events of a turn that erases its entity to {@link DeletedEvents}, if its type has a projection. */
    public static List<Change> lastEvents(
            Address address, long entity, long lastSeq, List<byte[]> events, long nowMillis) {
        var run = new Run(address.id(), entity);
        run.add(lastSeq, events);
        Appended row = run.seal(nowMillis);
        return List.of(
                Change.of(KEEP_LAST, entity, lastSeq, address.type(), address.id(), row.data()),
                feed(address.type(), List.of(row)));
    }

    private static Change feed(String type, List<Appended> rows) {
        var entries = ByteBuffer.allocate(2 * Long.BYTES * rows.size());
        rows.forEach(row -> entries.putLong(row.entity()).putLong(row.lastSeq()));
        return Change.of(FEED, type, entries.array());
    }

    /** Deletes an entity's number, events and snapshot. */
    public static List<Change> erase(long entity) {
        return ERASE.stream().map(sql -> Change.of(sql, entity)).toList();
    }

    private static long salt(long entity, long seq) {
        return entity * 0x9E3779B97F4A7C15L + seq;
    }

    /** A journal row as it was written, with its entity's id. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Appended(String id, long entity, long lastSeq, byte[] data) {}

    /** Gathers one commit's events into rows. */
    public static final class Appends {
        private static final int ROW_BYTES = 64 * 1024; // a longer run of turns takes another row

        private final Map<Long, Run> open = new HashMap<>();
        private final Map<String, List<Run>> byType = new LinkedHashMap<>();
        private final Map<String, List<Appended>> written = new HashMap<>();
        private final Set<String> unlisted = new HashSet<>(); // types

        /**
         * Has the entity's next events replace all before them, which end with this one.
         *
         * @param onlyRow whether the store has at most one row of the entity. The delete then names that row, and does not pass
         *     over the dead index entries of all earlier ones.
         */
        public void restart(Address address, long entity, long lastReplaced, boolean onlyRow) {
            var base = new Run(address.id(), entity);
            Run before = open.get(entity);
            base.firstReplaced = !onlyRow ? 0 : before != null ? before.firstReplaced : lastReplaced;
            base.lastReplaced = lastReplaced;
            for (Run earlier = open.put(entity, base); earlier != null; earlier = earlier.previous) {
                earlier.replaced = true;
            }
            byType.computeIfAbsent(address.type(), _ -> new ArrayList<>()).add(base);
        }

        /** Writes no feed row for a type. */
        public void leaveOutOfFeed(String type) {
            unlisted.add(type);
        }

        /** Adds a turn's encoded events, of which the last is number {@code lastSeq}. */
        public void add(Address address, long entity, long lastSeq, List<byte[]> events) {
            Run run = open.get(entity);
            if (run == null || run.bytes > ROW_BYTES) {
                run = new Run(address.id(), entity);
                run.previous = open.put(entity, run);
                byType.computeIfAbsent(address.type(), _ -> new ArrayList<>()).add(run);
            }
            run.add(lastSeq, events);
        }

        /** Adds the journal's and the feed's rows. */
        public void addTo(Changes changes, long nowMillis) {
            byType.forEach((type, runs) -> {
                var rows = new ArrayList<Appended>(runs.size());
                runs.removeIf(run -> run.replaced);
                for (Run run : runs) {
                    if (run.lastReplaced > 0) {
                        changes.add(Change.of(DROP_REPLACED, run.entity, run.firstReplaced, run.lastReplaced));
                    }
                    Appended row = run.seal(nowMillis);
                    changes.add(Change.of(APPEND, row.entity(), row.lastSeq(), row.data()));
                    rows.add(row);
                }
                if (!unlisted.contains(type)) {
                    changes.add(feed(type, rows));
                }
                written.put(type, rows);
            });
        }

        /** Returns a type's rows in the order of the feed, once they have been added. */
        public List<Appended> of(String type) {
            return written.getOrDefault(type, List.of());
        }
    }

    private static final class Run {
        final String id;
        final long entity;
        final List<byte[]> events = new ArrayList<>(1);
        long lastSeq;
        int bytes;
        long firstReplaced;
        long lastReplaced; // above 0 in a base row
        boolean replaced;

        @Nullable
        Run previous; // of the same entity, in the same commit

        Run(String id, long entity) {
            this.id = id;
            this.entity = entity;
        }

        void add(long last, List<byte[]> more) {
            lastSeq = last;
            for (byte[] event : more) {
                events.add(event);
                bytes += event.length;
            }
        }

        Appended seal(long nowMillis) {
            ByteBuffer data = Checksum.allocate(Integer.BYTES + Long.BYTES + bytes)
                    .putInt(lastReplaced > 0 ? -events.size() : events.size())
                    .putLong(nowMillis);
            events.forEach(data::put);
            return new Appended(id, entity, lastSeq, Checksum.seal(data, salt(entity, lastSeq)));
        }
    }
}
