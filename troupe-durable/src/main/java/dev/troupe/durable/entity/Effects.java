package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.Batch;
import dev.troupe.durable.commit.CommitUnit;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.Journal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one turn or tell writes, and what leaves once that is stored (D1, D2). One thread fills it and submits it. */
class Effects extends CommitUnit {
    private static final int OVERHEAD_BYTES = 128;

    /** Something that leaves after the commit. Its methods must not block or run user code. */
    interface Output {
        void release();

        /** It will never leave. */
        default void drop(AskException.Reason reason, String text, Throwable cause) {}
    }

    /** A reply. */
    record Answer<R extends @Nullable Object>(Ask<R> ask, R value, Ask.@Nullable Failed refusal) implements Output {
        @SuppressWarnings("unchecked") // there is no value
        static Answer<@Nullable Object> refusing(Ask<?> ask, Throwable cause) {
            return new Answer<@Nullable Object>((Ask<@Nullable Object>) ask, null, ask.refusal(cause));
        }

        @Override
        public void release() {
            if (refusal == null) {
                ask.answer(value);
            } else {
                ask.abort(refusal);
            }
        }

        @Override
        public void drop(AskException.Reason reason, String text, Throwable cause) {
            ask.abort(reason, text, cause);
        }
    }

    final DurableRuntime node;

    private final @Nullable Entity entity;
    private List<byte[]> events = List.of();
    private List<Change> changes = List.of();
    private List<Change> riders = List.of(); // changes that outlive the entity
    private List<OutgoingMessage> sends = List.of();
    private List<Output> outputs = List.of();
    private int bytes = OVERHEAD_BYTES;
    private long entityNumber;
    private long lastSeq;
    private long earliestTimer = Long.MAX_VALUE;
    private boolean tells;
    private int firstOrdinal; // the writer only

    /** Creates the effects of an entity's turn, or with no entity, of something else. */
    Effects(DurableRuntime node, @Nullable Entity entity, int generation) {
        super(generation);
        this.node = node;
        this.entity = entity;
    }

    private static <X> List<X> plus(List<X> list, X element) {
        if (list.isEmpty()) {
            return List.of(element); // most turns have one of each, or none
        }
        List<X> grown = list.size() == 1 ? new ArrayList<>(list) : list;
        grown.add(element);
        return grown;
    }

    void emit(byte[] event) {
        events = plus(events, event);
        bytes += event.length + OVERHEAD_BYTES / 4;
    }

    void add(Change change) {
        changes = plus(changes, change);
        bytes += change.bytes();
    }

    void addRider(Change change) {
        riders = plus(riders, change);
        bytes += change.bytes();
    }

    void addTimer(Change change, long due) {
        add(change);
        earliestTimer = Math.min(earliestTimer, due);
    }

    void send(OutgoingMessage send) {
        sends = plus(sends, send);
        bytes += send.change().bytes();
    }

    void output(Output output) {
        outputs = plus(outputs, output);
        bytes += OVERHEAD_BYTES;
        tells |= output instanceof Outbox.HeldTell;
    }

    /** Returns whether these are the effects of a turn of that entity. */
    boolean isTurnOf(Address address) {
        return entity != null && entity.address.equals(address);
    }

    int eventCount() {
        return events.size();
    }

    /** Says where the events go. */
    void place(long number, long seq) {
        entityNumber = number;
        lastSeq = seq;
    }

    /** Returns the changes that give the placed events to projections alone, for a turn that deletes its entity. */
    List<Change> lastEvents(Address address) {
        return events.isEmpty()
                ? List.of()
                : Journal.lastEvents(address, entityNumber, lastSeq, events, node.nowMillis());
    }

    /** Forgets the events and the changes. What leaves the entity stays. */
    void keepOnlyOutputs() {
        events = List.of();
        changes = List.of();
    }

    int size() {
        return bytes;
    }

    boolean isEmpty() {
        return bytes == OVERHEAD_BYTES;
    }

    /** Gives up the outputs. */
    void drop(AskException.Reason reason, String text, Throwable cause) {
        outputs.forEach(output -> output.drop(reason, text, cause));
    }

    /** Gives up the outputs that pass asks on. The asks that were answered stay with their holders. */
    void dropAllButAnswers(AskException.Reason reason, String text, Throwable cause) {
        outputs.stream()
                .filter(output -> !(output instanceof Answer))
                .forEach(output -> output.drop(reason, text, cause));
    }

    @Override
    protected final int bytes() {
        return bytes;
    }

    @Override
    protected boolean addTo(Batch batch) {
        if (entity != null && !events.isEmpty()) {
            batch.appends().add(entity.address, entityNumber, lastSeq, events);
        }
        for (int i = 0; i < changes.size(); i++) {
            batch.changes().add(changes.get(i));
        }
        for (int i = 0; i < riders.size(); i++) {
            batch.changes().add(riders.get(i));
        }
        for (int i = 0; i < sends.size(); i++) {
            firstOrdinal = batch.changes().add(sends.get(i).change()) - i;
        }
        return true;
    }

    @Override
    protected void committed(long commit) {
        for (int i = 0; i < sends.size(); i++) {
            node.stored(sends.get(i), commit, firstOrdinal + i); // before any reply, whose receiver may ask about them
        }
        if (entity != null && earliestTimer != Long.MAX_VALUE) {
            entity.host.sweep.timerDue(earliestTimer);
        }
        if (entity == null || !entity.outbox.takes(outputs, tells)) {
            for (int i = 0; i < outputs.size(); i++) {
                outputs.get(i).release();
            }
        }
        forget();
    }

    @Override
    protected void failed(StoreException cause, boolean mayBeStored) {
        String whose = entity == null ? "The message" : "The turn of " + entity.address.path();
        String fate = mayBeStored ? " may or may not be stored: " : " was not stored: ";
        drop(AskException.Reason.UNREACHABLE, whose + fate + cause.getMessage(), cause);
        forget();
        if (entity != null) {
            entity.reload();
        }
    }

    // An idle entity keeps its last unit.
    private void forget() {
        keepOnlyOutputs();
        riders = List.of();
        sends = List.of();
        outputs = List.of();
    }
}
