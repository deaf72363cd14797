package dev.troupe.durable.recovery;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.Recovery;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A loaded entity: the user's instance, its state, and how far its journal and its snapshot reach. Turn owner only. */
public final class LoadedState {
    private static final Logger log = LoggerFactory.getLogger(LoadedState.class);
    private static final int KEPT_EVENT_BYTES = 32; // beside its encoded size, which for small events is too low

    private final NodeContext node;
    private final EntityDefinition type;
    private final Address address;
    private final EntityBehavior<Object, Object, Object> behavior;
    private final StateSize size = new StateSize();
    private Object state;
    private long number;
    private long seq;
    private long snapshotSeq;

    /** Recovers from the last usable snapshot and the events after it (D6). It blocks on the store, and runs user code. */
    public LoadedState(NodeContext node, EntityDefinition type, Address address, Recovery.Start start) {
        this.node = node;
        this.type = type;
        this.address = address;
        Journal.Head head = start.head();
        number = head.entity();
        var journal = new JournalReader(node.reader(), type.codecs().events(), node.references(), address);
        journal.checkEnd(head);
        behavior = type.newBehavior();
        state = requireNonNull(behavior.initial(), "initial() returned null");
        if (start.snapshotBytes() > 0) {
            restore(start);
        }
        journal.read(
                number,
                type.storesState() ? Math.max(0, head.lastSeq() - 1) : snapshotSeq,
                head.lastSeq(),
                recorded -> {
                    try {
                        apply(recorded.event());
                    } catch (RuntimeException e) {
                        throw new CorruptRecordException(
                                "apply failed on event " + recorded.seq() + " of " + address.path() + ": " + e, e);
                    }
                });
        seq = head.lastSeq();
        if (type.storesState() && seq > 0) {
            measured(start.journalBytes());
        } else if (behavior.keepsEvents()) {
            size.measured(start.journalBytes() + seq * KEPT_EVENT_BYTES);
        } else if (seq == snapshotSeq && seq > 0) {
            measured(start.snapshotBytes());
        } else {
            measure();
        }
    }

    private void restore(Recovery.Start start) {
        try {

            state = requireNonNull(type.codecs().state().decode(start.encodedState(node.reader()), node.references()));
            snapshotSeq = start.head().snapshotSeq();
        } catch (IllegalArgumentException e) {
            if (node.logLimit().allows()) {
                log.warn(
                        "{} is rebuilt from its events, as its snapshot cannot be read: {}",
                        address.path(),
                        e.getMessage());
            }
        }
    }

    /** Returns the entity's code. */
    public EntityBehavior<Object, Object, Object> behavior() {
        return behavior;
    }

    /** Returns the state. */
    public Object state() {
        return state;
    }

    /** Returns the entity's number in the journal, or 0 while it has no events. */
    public long number() {
        return number;
    }

    /** Returns the number of the last event of the completed turns. */
    public long seq() {
        return seq;
    }

    /** Returns about how much heap the state takes. */
    public long heapBytes() {
        return size.heapBytes();
    }

    /** Applies an event. It runs user code. */
    public void apply(Object event) {
        state = requireNonNull(behavior.apply(state, event), "apply returned null");
    }

    /** Numbers a completed turn's events. */
    public void record(Effects effects, LongSupplier entityNumbers) {
        int count = effects.eventCount();
        if (count == 0) {
            return;
        } else if (number == 0) {
            number = entityNumbers.getAsLong();
            effects.add(Journal.create(address, number));
        }
        seq += count;
        effects.place(number, seq, type.extension().isProjectable());
        if (effects.replacesEvents()) {
            size.measured(0);
        }
        if (type.storesState()) {
            measured(effects.eventBytes());
        } else if (behavior.keepsEvents()) {
            var _ = size.add(count, effects.eventBytes() + (long) count * KEPT_EVENT_BYTES);
        } else if (size.add(count, effects.eventBytes())) {
            measure();
        }
    }

    /** Returns how many events came after the last snapshot. A state actor needs none, and so has 0. */
    public long eventsSinceSnapshot() {
        return type.storesState() ? 0 : seq - snapshotSeq;
    }

    /** Adds a snapshot, if there are events since the last. It is encoded now, since the state may be mutable. */
    public void snapshot(Effects effects) {
        if (eventsSinceSnapshot() == 0) {
            return;
        }
        snapshotSeq = seq;
        try {
            byte[] encoded = type.codecs().state().encode(state, node.references());
            size.measured(encoded.length);
            effects.add(Journal.snapshot(number, seq, type.codecs().snapshotVersion(), encoded));
        } catch (IllegalArgumentException | VirtualMachineError e) {
            if (node.logLimit().allows()) {
                log.warn("{} has no new snapshot, so it recovers more slowly: {}", address.path(), e.getMessage());
            }
        }
    }

    private void measured(long encodedBytes) {
        size.measured(encodedBytes);
        if (size.needsWeighing()) {
            measure();
        }
    }

    private void measure() {
        try {
            size.weighed(type.codecs().state().sizeOf(state, node.references()));
        } catch (IllegalArgumentException _) { // the next snapshot reports it
            size.measured(size.bytes());
        }
    }
}
