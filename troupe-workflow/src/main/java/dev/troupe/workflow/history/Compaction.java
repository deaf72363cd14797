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
    private static final int ID_BYTES = 34;
    private static final int IDS_PER_EVENT = 2000; // the longest take 1 kB each

    private Compaction() {}

    /** Returns the events of a run that has ended, unless it is so large that they would save little. */
    public static Optional<List<RunEvent>> ofEnded(History history) {
        return history.journalBytes > SMALL_BYTES ? Optional.empty() : Optional.of(events(history));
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
        events.add(history.start());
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
            events.add(new RunEvent.Published(at, history.lastOffset(), -1, history.publishedSegment()));
        }
        List<String> ids = List.copyOf(history.signals().ids);
        for (int from = 0; from < ids.size(); from += IDS_PER_EVENT) {
            events.add(new RunEvent.SignalIds(at, ids.subList(from, Math.min(ids.size(), from + IDS_PER_EVENT))));
        }
        events.addAll(history.signals().unread());
        if (!history.entries().isEmpty()) {
            events.add(CallPacking.pack(history.entries(), at));
        }
        history.choices().forEach(call -> events.add(new RunEvent.Chose(at, call)));
        Outcome.Failure failure = history.failure();
        if (failure != null) {
            events.add(new RunEvent.Aborted(at, failure));
        }
        if (history.end != null) {
            events.add(history.end);
        }
        return events;
    }
}
