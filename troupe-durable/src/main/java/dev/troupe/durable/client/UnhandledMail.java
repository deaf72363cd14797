package dev.troupe.durable.client;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.commit.Reader;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.turn.OutgoingMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/**
 * Counts what one sink has sent and the receivers have not handled. A message is handled when its row has left the mail
 * table, so this works wherever the receivers run. The sink's thread and the writer call it.
 */
final class UnhandledMail {
    private static final int ENTITIES_PER_LOOK = 1024;
    private static final Query<Long> OLDEST = new Query<>(
            "type text, entity text, first bigint",
            "SELECT id FROM troupe_mail WHERE type = :type AND entity = :entity AND id >= :first ORDER BY id LIMIT 1",
            Row::number);

    private record Unhandled(long rowId, int bytes) {}

    private record Look(Address entity, long lastRowId, Reader.Read<Long> oldest) {}

    // Guarded by this. The entity that has not been looked at for the longest time is first.
    private final SequencedMap<Address, Deque<Unhandled>> stored = new LinkedHashMap<>();
    private long count;
    private long bytes;

    synchronized void sent(OutgoingMessage message) {
        count++;
        bytes += message.change().bytes();
    }

    synchronized void stored(OutgoingMessage message, long commit, int ordinal) {
        stored.computeIfAbsent(message.to(), _ -> new ArrayDeque<>(1))
                .add(new Unhandled(Mail.id(commit, ordinal), message.change().bytes()));
    }

    synchronized boolean reaches(long mostMessages, long mostBytes) {
        return count >= mostMessages || bytes >= mostBytes;
    }

    /** Blocks to read which messages of some entities have been handled, and returns whether any have. */
    boolean look(Reader reader) {
        boolean any = false;
        for (Look look : begin(reader)) {
            List<Long> oldest = look.oldest().rows(Target.FOREVER);
            any |= forget(
                    look.entity(),
                    oldest.isEmpty() ? look.lastRowId() : Math.min(look.lastRowId(), oldest.getFirst() - 1));
        }
        return any;
    }

    private synchronized List<Look> begin(Reader reader) {
        var looks = new ArrayList<Look>();
        for (int left = Math.min(stored.size(), ENTITIES_PER_LOOK); left > 0; left--) {
            var next = stored.pollFirstEntry();
            Address entity = next.getKey();
            Deque<Unhandled> rows = next.getValue();
            stored.putLast(entity, rows);
            looks.add(new Look(
                    entity,
                    rows.getLast().rowId(),
                    reader.begin(
                            OLDEST, entity.type(), entity.id(), rows.getFirst().rowId())));
        }
        return looks;
    }

    private synchronized boolean forget(Address entity, long lastHandled) {
        long before = count;
        stored.computeIfPresent(entity, (_, rows) -> {
            while (!rows.isEmpty() && rows.getFirst().rowId() <= lastHandled) {
                count--;
                bytes -= rows.removeFirst().bytes();
            }
            return rows.isEmpty() ? null : rows;
        });
        return count < before;
    }
}
