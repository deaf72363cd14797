package dev.troupe.durable.entity;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.store.Journal;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A loaded entity: the user's instance, its state, and how far its journal and its snapshot reach. Turn owner only. */
final class LoadedState {
    private static final Logger log = LoggerFactory.getLogger(LoadedState.class);

    final DurableActor<Object, Object, Object> actor;

    private final Entity entity;
    private final EntityDefinition.Codecs codecs;
    private Object state;
    private long number;
    private long seq;
    private long snapshotSeq;

    /** Recovers from the last usable snapshot and the events after it (D6). */
    LoadedState(Entity entity, Journal.Head head) {
        this.entity = entity;
        codecs = entity.host.definition().codecs();
        number = head.entity();
        var replay = new JournalReader(entity.node.reader(), codecs.events(), entity.node.references(), entity.address);
        replay.checkEnd(head);
        actor = entity.host.definition().newActor();
        state = Objects.requireNonNull(actor.initial(), "initial() returned null");
        if (head.snapshot() != null) {
            restore(head);
        }
        replay.read(number, snapshotSeq, head.lastSeq(), recorded -> {
            try {
                apply(recorded.event());
            } catch (RuntimeException e) {
                throw new CorruptRecordException(
                        "apply failed on event " + recorded.seq() + " of " + entity.address.path() + ": " + e, e);
            }
        });
        seq = head.lastSeq();
        noteUnsaved();
    }

    private void restore(Journal.Head head) {
        try {
            state = Objects.requireNonNull(codecs.state().decode(head.state(), entity.node.references()));
            snapshotSeq = head.snapshotSeq();
        } catch (IllegalArgumentException e) {
            if (entity.node.logLimit().allows()) {
                log.warn(
                        "{} is rebuilt from its events, as its snapshot cannot be read: {}",
                        entity.address.path(),
                        e.getMessage());
            }
        }
    }

    Object state() {
        return state;
    }

    long number() {
        return number;
    }

    void apply(Object event) {
        state = Objects.requireNonNull(actor.apply(state, event), "apply returned null");
    }

    /** Numbers a completed turn's events. */
    void record(Effects effects) {
        if (effects.eventCount() > 0) {
            if (number == 0) {
                number = entity.node.newEntityNumber();
                effects.add(Journal.create(entity.address, number));
            }
            seq += effects.eventCount();
            effects.place(number, seq);
            noteUnsaved();
        }
    }

    boolean isSnapshotDue() {
        return seq - snapshotSeq >= entity.host.definition().tuning().snapshotEvents;
    }

    /** Adds a snapshot, if there are events since the last. It is encoded now, since the state may be mutable. */
    void snapshot(Effects effects) {
        if (seq == snapshotSeq) {
            return;
        }
        snapshotSeq = seq;
        entity.snapshotDue = Long.MAX_VALUE;
        try {
            byte[] encoded = codecs.state().encode(state, entity.node.references());
            effects.add(Journal.snapshot(number, seq, entity.host.snapshotVersion(), encoded));
        } catch (IllegalArgumentException | VirtualMachineError e) { // a crash now would repeat a submitted turn
            if (entity.node.logLimit().allows()) {
                log.warn(
                        "{} has no new snapshot, so it recovers more slowly: {}",
                        entity.address.path(),
                        e.getMessage());
            }
        }
    }

    private void noteUnsaved() {
        if (seq > snapshotSeq && entity.snapshotDue == Long.MAX_VALUE) {
            long period = Target.nanos(entity.host.definition().tuning().snapshotPeriod, "period") / 1_000_000;
            entity.snapshotDue = entity.node.nowMillis() + period;
        }
    }
}
