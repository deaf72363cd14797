package dev.troupe.durable.store;

import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Row;
import org.jspecify.annotations.Nullable;

/** The reads with which an entity is loaded. */
public final class Recovery {
    /**
     * What the store has of an entity, with sizes, so that memory can be reserved before anything large is read.
     *
     * @param lastMail the id of its newest stored message, or 0
     * @param hasOneMail whether that is its only stored message
     * @param firstTimer when its earliest timer is due, or 0 if it has none
     * @param journalBytes the size of the events after the usable snapshot
     * @param snapshotBytes the size of the snapshot, or 0 unless it has the version that was asked for
     * @param snapshot null unless it is usable and small
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Start(
            Journal.Head head,
            long lastMail,
            boolean hasOneMail,
            long firstTimer,
            long journalBytes,
            long snapshotBytes,
            byte @Nullable [] snapshot) {
        /** Returns the snapshot's state, or throws {@link IllegalArgumentException} if it is damaged. It may block. */
        public byte[] encodedState(Reads reads) {
            byte[] data = snapshot != null
                    ? snapshot
                    : reads.read(SNAPSHOT, head.entity()).stream()
                            .findFirst()
                            .orElseThrow(() -> new IllegalArgumentException("it has just been deleted"));
            return Journal.openSnapshot(head, data);
        }

        /** Returns whether the entity has no events, no mail and no timer. */
        public boolean isEmpty() {
            return head.entity() == 0 && lastMail == 0 && firstTimer == 0;
        }
    }

    /** Takes the type, the id and the version that a snapshot must have. Gives one row. */
    public static final Query<Start> START = new Query<>("type text, entity text, version bigint", """
        SELECT e.number,
          (SELECT max(last_seq) FROM troupe_journal j WHERE j.entity = e.number),
          s.seq,
          (SELECT CASE count(*) WHEN 1 THEN -max(id) ELSE max(id) END FROM (
            SELECT m.id FROM troupe_mail m WHERE m.type = :type AND m.entity = :entity ORDER BY m.id DESC LIMIT 2) newest),
          (SELECT min(t.due) FROM troupe_timer t WHERE t.type || '/' || t.entity = :type || '/' || :entity),
          (SELECT sum(length(j.data)) FROM troupe_journal j
            WHERE j.entity = e.number AND j.last_seq > CASE WHEN s.version = :version THEN s.seq ELSE 0 END),
          CASE WHEN s.version = :version THEN length(s.data) END,
          CASE WHEN s.version = :version AND length(s.data) <= 4096 THEN s.data END
        FROM (SELECT 1) one
        LEFT JOIN troupe_entity e ON e.type = :type AND e.entity = :entity
        LEFT JOIN troupe_snapshot s ON s.entity = e.number""", row -> {
        var head = new Journal.Head(row.number(), row.number(), row.number());
        long mail = row.number(); // negative for an only message, so that one look-up gives both
        return new Start(head, Math.abs(mail), mail < 0, row.number(), row.number(), row.number(), row.bytesOrNull());
    });

    private static final Query<byte[]> SNAPSHOT =
            new Query<>("entity bigint", "SELECT data FROM troupe_snapshot WHERE entity = :entity", Row::bytes);

    private Recovery() {}
}
