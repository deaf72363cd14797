package dev.troupe.durable.sql;

import java.sql.SQLException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds PostgreSQL sequences that are behind the data. Logical replication and some restores copy rows but not sequences.
 * Node ids and commit numbers would then be used twice, which would mix up entities and reorder mail.
 */
final class Sequences {
    private static final Logger log = LoggerFactory.getLogger(Sequences.class);

    // The receipts hold the highest node id and the highest commit number. A role that may only change rows cannot
    // see a sequence, and NodeTable.join refuses it instead.
    private static final String BEHIND = """
            SELECT name, highest FROM (VALUES
              (pg_get_serial_sequence('troupe_node', 'id'), (SELECT max(node) FROM troupe_receipt)),
              (pg_get_serial_sequence('troupe_receipt', 'number'), (SELECT max(number) FROM troupe_receipt))) s(name, highest)
            WHERE CASE WHEN has_sequence_privilege(name, 'UPDATE') AND has_sequence_privilege(name, 'SELECT, USAGE')
              THEN coalesce(pg_sequence_last_value(name::regclass), 0) < highest END""";

    private record Behind(String name, long highest) {}

    private Sequences() {}

    static boolean areBehind(Session session) throws SQLException {
        return !behind(session).isEmpty();
    }

    static void repair(Session session) throws SQLException {
        for (Behind sequence : behind(session)) {
            session.update("SELECT setval(?::regclass, ?)", sequence.name(), sequence.highest());
            log.warn(
                    "The sequence {} was behind the data, as after logical replication. It now goes on from {}.",
                    sequence.name(),
                    sequence.highest());
        }
    }

    private static List<Behind> behind(Session session) throws SQLException {
        return session.select(BEHIND, row -> new Behind(row.text(), row.number()));
    }
}
