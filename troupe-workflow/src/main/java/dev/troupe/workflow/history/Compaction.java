package dev.troupe.workflow.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Rewrites a history as the few events that add up to the same state. That is done when a run ends, since a row for each
 * commit costs more than most results, and after {@code continueAs}, so that the journal of an endless run stays short.
 */
public final class Compaction {
    private static final long SMALL_BYTES = 256 << 10;
    private static final long MAX_BYTES = 32 << 20; // half of what a turn may store
    private static final int MAX_MEAN_EVENT_BYTES = 1000; // compacting saves about 100 bytes an event
    private static final int EVENT_BYTES = 50;
    private static final int ID_BYTES = 34;
    private static final int IDS_PER_EVENT = 2000; // the longest take 1 kB each

    private Compaction() {}

    /** Returns the events of a run that has ended, unless it is large, or its values are so large that little is saved. */
    public static Optional<List<RunEvent>> ofEnded(History history) {
        return history.journalBytes > Math.min(SMALL_BYTES, history.eventCount * MAX_MEAN_EVENT_BYTES)
                ? Optional.empty()
                : Optional.of(events(history));
    }

    /**
     * Returns the events of a run that has just continued. If it carries much over, that is rewritten only once the journal
     * has doubled, so that the work stays in proportion.
     */
    public static Optional<List<RunEvent>> ofContinued(History history) {
        long carried = history.start().input().length
                + history.input().length
                + history.bytes()
                + (long) ID_BYTES * history.signals().ids.size();
        if (carried > MAX_BYTES || (carried > SMALL_BYTES / 16 && history.journalBytes < 2 * carried)) {
            return Optional.empty();
        }
        history.journalBytes = carried;
        return Optional.of(events(history));
    }

    private static List<RunEvent> events(History history) {
        long at = history.inputAt();
        List<RunEvent> events = new ArrayList<>();
        RunEvent.Packed calls = CallPacking.pack(history.entries(), at);
        RunEvent.Ended end = history.end;
        boolean bundled = false;
        if (end != null
                && history.parent() == null
                && !history.hasContinued()
                && calls.children().isEmpty()) {
            events.add(CallPacking.bundle(history.start(), calls, end));
            bundled = true;
        } else {
            events.add(history.start());
        }
        if (history.options != null) {
            events.add(history.options);
        }
        if (history.continued != null) {
            events.add(history.continued);
        }
        if (history.hasTransactions()) {
            events.add(new RunEvent.Transacted(at));
        }
        if (history.lastOffset() > 0) {
            events.add(new RunEvent.Published(at, history.lastOffset(), -1, history.publishMark()));
        }
        List<String> ids = List.copyOf(history.signals().ids);
        for (int from = 0; from < ids.size(); from += IDS_PER_EVENT) {
            events.add(new RunEvent.SignalIds(at, ids.subList(from, Math.min(ids.size(), from + IDS_PER_EVENT))));
        }
        events.addAll(history.signals().unread());
        if (!bundled && !history.entries().isEmpty()) {
            events.add(calls);
        }
        history.choices().forEach(call -> events.add(new RunEvent.Chose(at, call)));
        Outcome.Failure failure = history.failure();
        if (failure != null) {
            events.add(new RunEvent.Aborted(at, failure));
        }
        if (end != null && (!bundled || failure != null)) { // Aborted has opened a bundled run again
            events.add(end);
        }
        return events;
    }

    /** Returns about how many bytes an event takes in the journal. */
    static long sizeOf(RunEvent event) {
        return EVENT_BYTES + payloadOf(event);
    }

    private static long payloadOf(RunEvent event) {
        return switch (event) {
            case RunEvent.Started started -> started.input().length;
            case RunEvent.Continued next -> next.input().length;
            case RunEvent.Done done when done.result() != null -> done.result().length;
            case RunEvent.Signalled signal ->
                signal.value().length + signal.id().length();
            case RunEvent.Stepped stepped -> stepped.name().length();
            case RunEvent.Failed failed -> sizeOf(failed.fault());
            case RunEvent.Postponed postponed -> sizeOf(postponed.fault());
            case RunEvent.Packed packed -> packed.calls().length;
            case RunEvent.SignalIds read ->
                read.ids().stream().mapToLong(String::length).sum();
            default -> 0;
        };
    }

    private static long sizeOf(Fault fault) {
        return fault.reason().length()
                + fault.causes().stream().mapToLong(String::length).sum();
    }
}
