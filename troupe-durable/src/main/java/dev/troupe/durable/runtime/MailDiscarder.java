package dev.troupe.durable.runtime;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.CommitUnit;
import dev.troupe.durable.delivery.DeliveryContext;
import dev.troupe.durable.delivery.DiscardedMail;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.delivery.InternalTask;
import dev.troupe.durable.delivery.Mailboxes;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.TypeInspection.MessageKey;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.turn.Effects;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Discards stored messages on the node that runs their entity. It does not go through the entity's mailbox, since it is
 * needed most when the entity is stuck in a turn or far behind. A message is either handled or discarded, never both.
 */
record MailDiscarder(DeliveryContext delivery, LiveEntities live, Database database) {
    private static final Query<Long> WAITS = new Query<>(
            "type text, entity text, mail bigint",
            "SELECT id FROM troupe_mail WHERE type = :type AND entity = :entity AND id = :mail",
            Row::number);

    /** Answers a request on a thread of its own. It never blocks. */
    void start(String entity, ControlMessage.DiscardMail request) {
        delivery.node().mailContext().fork(() -> {
            try {
                request.reply().send(discard(new Address(delivery.type().name(), entity), request.ids()));
            } catch (RuntimeException | Error e) {
                request.reply().fail(e);
            }
        });
    }

    private int discard(Address at, List<Long> ids) {
        DiscardedMail marks = delivery.discarded();
        List<MessageKey> marked = new ArrayList<>(ids.stream()
                .map(id -> new MessageKey(at.id(), id))
                .filter(marks::mark)
                .toList());
        Runnable unmark = () -> marked.forEach(marks::unmark);
        int discarded;
        try {
            long inHand = live.mailInHand(at.id());
            marked.removeIf(message -> message.id() == inHand && marks.spare(message));
            discarded = marked.isEmpty() ? 0 : delete(at, marked);
        } catch (RuntimeException | Error e) {
            unmark.run();
            throw e;
        }
        if (live.backlog(at.id()) == Mailboxes.NOT_LIVE) {
            unmark.run();
        } else { // the marks must outlast the copies in the mailbox
            live.put(
                    at.id(),
                    new InternalTask(
                            EntityEnvelope.NO_HORIZON,
                            entity -> {
                                unmark.run();
                                entity.mailDiscarded();
                                delivery.pending().mailWaits();
                            },
                            _ -> {},
                            unmark));
        }
        return discarded;
    }

    /** Returns how many of the marked messages no handler has had. */
    private int delete(Address at, List<MessageKey> marked) {
        commit(at, List.of()); // behind the turns that have run, so that the messages they handled are gone
        Set<Long> unhandled = new HashSet<>();
        database.read(
                        WAITS,
                        marked.stream()
                                .map(message -> new Object[] {at.type(), at.id(), message.id()})
                                .toList())
                .forEach(unhandled::addAll);
        commit(at, unhandled.stream().map(id -> Mail.done(at, id)).toList());
        marked.stream().filter(delivery.discarded()::wasDropped).forEach(message -> unhandled.add(message.id()));
        return unhandled.size();
    }

    private void commit(Address at, List<Change> changes) {
        var failure = new AtomicReference<StoreException>();
        var write = new Effects(delivery.node(), null, CommitUnit.ANY_GENERATION) {
            @Override
            protected void failed(StoreException cause, boolean mayBeStored) {
                failure.set(cause);
            }
        };
        changes.forEach(write::add);
        delivery.node().committer().submit(write);
        write.await(delivery.node().mailContext());
        if (failure.get() != null) {
            throw new StoreException("The mail of " + at.path() + " may still be there", failure.get());
        } else if (!delivery.shards().serves(at.shard())) {
            throw new StoreException(at.path() + " has moved to another node, which may yet handle its mail");
        }
    }
}
