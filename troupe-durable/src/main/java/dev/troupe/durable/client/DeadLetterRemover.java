package dev.troupe.durable.client;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.store.DeadLetterTable;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Redelivers and discards stored dead letters, and tells each caller whether it was the one that did (D5). A commit cannot
 * say whether its row was still there. So a caller first takes the letter: from other threads in memory, and from other
 * nodes in the store. The fence ends a dead node's right to it. Any thread may call this.
 */
public final class DeadLetterRemover {
    private record Letter(String type, long id) {}

    private final NodeContext node;
    private final Database database;
    private final Set<Letter> taken = ConcurrentHashMap.newKeySet();

    /** Creates a remover. It does no I/O. */
    public DeadLetterRemover(NodeContext node, Database database) {
        this.node = node;
        this.database = database;
    }

    /** Returns false if the letter is gone, or another thread is removing it. It blocks. */
    boolean remove(String type, long id, boolean redeliver) {
        var letter = new Letter(type, id);
        if (!taken.add(letter)) {
            return false;
        }
        try {
            int generation = node.committer().generation();
            boolean mine = DeadLetterTable.take(database, type, id, node.lease().node());
            Optional<DeadLetterTable.Stored> found = read(letter);
            if (found.isEmpty()) {
                return false;
            } else if (!mine) {
                throw new StoreException("Another node has begun to redeliver or discard dead letter " + id);
            }
            var write = new AwaitedWrite(node, generation);
            write.add(DeadLetterTable.remove(type, id));
            if (redeliver) {
                byte[] data = found.get().data();
                var to = new Address(type, found.get().entity());
                write.send(new OutgoingMessage(to, null, StoredMessage.of(data), null, Mail.send(to, null, data)));
            }
            commit(write, id);
            return true;
        } finally {
            taken.remove(letter);
        }
    }

    private Optional<DeadLetterTable.Stored> read(Letter letter) {
        return node.reader().impatient().read(DeadLetterTable.PAGE, letter.type(), letter.id() - 1, 1L, 1L).stream()
                .filter(row -> row.id() == letter.id())
                .findFirst();
    }

    private void commit(AwaitedWrite write, long id) {
        node.committer().submit(write);
        String problem = write.problem(Target.nanos(node.mailContext().limits().ask(), "timeout"));
        if (problem != null) {
            throw new StoreException("Dead letter " + id + " may still be there: " + problem, write.failure);
        }
    }
}
