package dev.troupe.durable.turn;

import dev.troupe.AskException;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.Batch;
import dev.troupe.durable.commit.CommitUnit;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.store.Journal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one turn or tell writes, and what leaves once that is stored (D1, D2). One thread fills it and submits it. From
 * then on it belongs to the writer.
 */
public class Effects extends CommitUnit {
    private static final int OVERHEAD_BYTES = 128;

    /** The entity whose turn has the effects. The writer calls it, so no method may block. */
    public interface Owner {
        /** Returns the entity's address. */
        Address address();

        /** Returns what sends the entity's tells to plain actors. */
        Outbox outbox();

        /** A timer with this due time has been stored. */
        void timerStored(long dueMillis);

        /** A turn was not stored, so the state in memory is wrong. */
        void turnLost();
    }

    protected final NodeContext node;
    private final @Nullable Owner owner;
    private List<byte[]> events = List.of();
    private List<Changes.Change> changes = List.of();
    private List<Changes.Change> lastingChanges = List.of();
    private List<OutgoingMessage> messages = List.of();
    private List<HeldOutput> outputs = List.of();
    private int bytes = OVERHEAD_BYTES;
    private int eventBytes;
    private long entityNumber;
    private long lastSeq;
    private long earliestTimer = Long.MAX_VALUE;
    private boolean replacesEvents;
    private boolean replacesOneEvent;
    private boolean projectable;
    private boolean hasHeldTells;
    private int firstOrdinal; // of the messages' rows in their commit

    /** Creates the effects of an entity's turn, or with no owner, of a call from outside. */
    public Effects(NodeContext node, @Nullable Owner owner, int generation) {
        super(generation);
        this.node = node;
        this.owner = owner;
    }

    private static <X> List<X> plus(List<X> list, X element) {
        if (list.isEmpty()) {
            return List.of(element); // most turns have one of each, or none
        }
        List<X> grown = list.size() == 1 ? new ArrayList<>(list) : list;
        grown.add(element);
        return grown;
    }

    /** Adds an encoded event. */
    public final void emit(byte[] event) {
        events = plus(events, event);
        eventBytes += event.length;
        bytes += event.length + OVERHEAD_BYTES / 4;
    }

    /** Drops the events so far, and has those that follow take the place of the entity's whole journal. */
    public final void replaceEvents() {
        events = List.of();
        eventBytes = 0;
        replacesEvents = true;
    }

    /** Like {@link #replaceEvents}, for an entity whose journal always has just one event. That is cheaper to delete. */
    public final void replaceLastEvent() {
        replaceEvents();
        replacesOneEvent = true;
    }

    /** Returns whether the events take the place of the entity's whole journal. */
    public final boolean replacesEvents() {
        return replacesEvents;
    }

    /** Adds a change to the entity's own rows. It is dropped if the turn deletes the entity. */
    public final void add(Changes.Change change) {
        changes = plus(changes, change);
        bytes += change.bytes();
    }

    /** Adds a change that is stored even if the turn deletes the entity. */
    public final void addLasting(Changes.Change change) {
        lastingChanges = plus(lastingChanges, change);
        bytes += change.bytes();
    }

    /** Adds a change that sets a timer. */
    public final void addTimer(Changes.Change change, long dueMillis) {
        add(change);
        earliestTimer = Math.min(earliestTimer, dueMillis);
    }

    /** Adds a message to a durable actor. */
    public final void send(OutgoingMessage message) {
        messages = plus(messages, message);
        bytes += message.change().bytes();
    }

    /** Adds something that leaves after the commit. */
    public final void output(HeldOutput output) {
        outputs = plus(outputs, output);
        bytes += OVERHEAD_BYTES;
        hasHeldTells |= output instanceof HeldTell;
    }

    /** Returns whether these are the effects of a turn of that entity. */
    public final boolean isTurnOf(Address address) {
        return owner != null && owner.address().equals(address);
    }

    /** Returns the number of events. */
    public final int eventCount() {
        return events.size();
    }

    /** Returns the encoded size of the events. */
    public final int eventBytes() {
        return eventBytes;
    }

    /** Says where in the journal the events go, and whether projections will read them. */
    public final void place(long number, long seq, boolean listed) {
        projectable = listed;
        entityNumber = number;
        lastSeq = seq;
    }

    /** Drops the entity's own changes, for a turn that deletes it. Its placed events then go to projections alone. */
    public final void discardOwnRows(Address address) {
        changes = List.of();
        if (!events.isEmpty()) {
            Journal.lastEvents(address, entityNumber, lastSeq, events, node.nowMillis())
                    .forEach(this::add);
            events = List.of();
        }
    }

    /** Returns about how much memory this holds. It grows with everything that is added. */
    @Override
    public final int bytes() {
        return bytes;
    }

    /** Returns whether there is nothing to store or to release. */
    public final boolean isEmpty() {
        return bytes == OVERHEAD_BYTES;
    }

    /** Gives up the outputs. */
    public final void drop(AskException.Reason reason, String text, Throwable cause) {
        outputs.forEach(output -> output.drop(reason, text, cause));
    }

    /** Gives up the outputs that pass asks on. The asks that were answered stay with their holders. */
    public final void dropAllButReplies(AskException.Reason reason, String text, Throwable cause) {
        outputs.stream()
                .filter(output -> !(output instanceof HeldReply))
                .forEach(output -> output.drop(reason, text, cause));
    }

    @Override
    protected boolean addTo(Batch batch) {
        if (owner != null && !events.isEmpty()) {
            if (replacesEvents) {
                batch.appends().restart(owner.address(), entityNumber, lastSeq - events.size(), replacesOneEvent);
            }
            batch.appends().add(owner.address(), entityNumber, lastSeq, events);
            if (!projectable) {
                batch.appends().leaveOutOfFeed(owner.address().type());
            }
        }
        for (int i = 0; i < changes.size(); i++) {
            batch.changes().add(changes.get(i));
        }
        for (int i = 0; i < lastingChanges.size(); i++) {
            batch.changes().add(lastingChanges.get(i));
        }
        for (int i = 0; i < messages.size(); i++) {
            firstOrdinal = batch.changes().add(messages.get(i).change()) - i;
        }
        return true;
    }

    @Override
    protected void committed(long commit) {
        // Receivers are woken before any reply leaves, since the asker may then ask them about these messages.
        for (int i = 0; i < messages.size(); i++) {
            node.mail().stored(messages.get(i), commit, firstOrdinal + i);
        }
        if (owner != null && earliestTimer != Long.MAX_VALUE) {
            owner.timerStored(earliestTimer);
        }
        if (owner == null || !owner.outbox().takes(outputs, hasHeldTells)) {
            for (int i = 0; i < outputs.size(); i++) {
                outputs.get(i).release();
            }
        }
        clear();
    }

    @Override
    protected void failed(StoreException cause, boolean mayBeStored) {
        String subject =
                owner == null ? "The message" : "The turn of " + owner.address().path();
        String fate = mayBeStored ? " may or may not be stored: " : " was not stored: ";
        drop(AskException.Reason.UNREACHABLE, subject + fate + cause.getMessage(), cause);
        clear();
        if (owner != null) {
            owner.turnLost();
        }
    }

    // An idle entity keeps a reference to its last effects.
    private void clear() {
        events = List.of();
        changes = List.of();
        lastingChanges = List.of();
        messages = List.of();
        outputs = List.of();
    }
}
