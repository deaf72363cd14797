package dev.troupe.durable.entity;

import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.durable.dedup.DedupRecord;
import dev.troupe.durable.dedup.IdLookup;
import dev.troupe.durable.dedup.ReplyGate;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.HeldReply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The replies that one turn gives, and the record of its message's id. A reply is stored before it leaves (D2, D4). */
final class TurnReplies {
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record ToStore(DedupRecord record, HeldReply<?> reply, byte[] encoded) {}

    private final Entity entity;
    private final @Nullable EntityEnvelope envelope;
    private final Effects effects;
    private final @Nullable DedupRecord record;
    private final List<ReplyGate> gates;
    private List<ToStore> toStore = List.of();
    private int count;
    private boolean answered; // the envelope's one ask
    private boolean refused; // the ask that has the id, by the turn's first reply

    TurnReplies(Entity entity, @Nullable EntityEnvelope envelope, Effects effects) {
        this.entity = entity;
        this.envelope = envelope;
        this.effects = effects;
        IdLookup id = envelope == null ? null : envelope.id();
        AskHolder asks = envelope == null ? null : envelope.asks();
        record = envelope == null || id == null
                ? null
                : entity.deduplicator().begin(id, envelope.message(), envelope.ask());
        gates = asks == null ? List.of() : shutGates(asks.asks(), record);
    }

    private static List<ReplyGate> shutGates(List<Ask<?>> asks, @Nullable DedupRecord record) {
        return asks.size() == 1
                ? List.of(ReplyGate.shut(asks.getFirst(), record))
                : asks.stream().map(ask -> ReplyGate.shut(ask, record)).toList();
    }

    /** Takes a reply of the handler. Throws if it must be stored and cannot be encoded. */
    void hold(HeldReply<?> reply) {
        Ask<?> ask = reply.ask();
        DedupRecord own = record != null && record.awaits(ask) ? record : null;
        if (own != null) {
            store(own, reply);
        }
        DedupRecord earlier = ReplyGate.recordOf(ask);
        if (earlier != null && !earlier.equals(own)) {
            store(earlier, reply);
        }
        effects.output(reply);
        refused = count++ == 0 && own != null && reply.refusal() != null;
        answered |=
                envelope != null && ask.equals(envelope.asks()) && ask.asks().size() == 1;
    }

    private void store(DedupRecord in, HeldReply<?> reply) {
        var next = new ToStore(in, reply, in.encode(reply));
        toStore = toStore.isEmpty() ? new ArrayList<>(1) : toStore;
        toStore.add(next);
    }

    /** The handler has returned. A turn that only refused its ask leaves no id behind, so a retry reaches the handler. */
    void complete(boolean hasEffect, boolean deleting) {
        if (record != null && (deleting || (refused && !hasEffect))) {
            record.orphan(true);
            gates.forEach(ReplyGate::dropOwnRecord);
        }
        if (!deleting) {
            toStore.forEach(next -> next.record().markAnswered(effects, next.reply(), next.encoded()));
            if (record != null && (hasEffect || !refused)) {
                entity.deduplicator().add(record, effects);
            }
        }
        if (envelope != null && !answered) {
            entity.keepAsks(envelope);
            gates.forEach(effects.isEmpty() && !deleting ? this::openWhenReplied : effects::output);
        }
    }

    private void openWhenReplied(ReplyGate gate) {
        int generation = entity.generation();
        gate.whenReplied(() -> {
            var opening = new Effects(entity.node, null, generation);
            opening.output(gate);
            entity.node.committer().submit(opening);
        });
    }

    /** The turn has crashed, and will run again. */
    void withdraw() {
        gates.forEach(ReplyGate::withdraw);
    }
}
