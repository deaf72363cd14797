package dev.troupe.workflow.replay;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.codec.NewerReleaseException;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.history.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The calls that one replay has made, matched by position against those in the history (W3). */
final class CallSequence {
    // I1: call i is the one that entry i records. The calls beyond the entries are new.
    // I2: a marker is passed only if the method has asked about it, or if it is optional.
    private final List<Entry> entries;
    private final List<Call> calls = new ArrayList<>();
    private final Map<String, Boolean> guards = new HashMap<>(); // what each has answered

    CallSequence(List<Entry> entries) {
        this.entries = entries;
    }

    int size() {
        return calls.size();
    }

    @Nullable
    Call get(int index) {
        return index < calls.size() ? calls.get(index) : null;
    }

    /** Returns the recorded call that the method has to make next, or null if its next call is new. */
    @Nullable
    Entry expected() {
        passMarkers(true);
        return calls.size() < entries.size() ? entries.get(calls.size()) : null;
    }

    /** Adds a call, unless the history has another in its place. */
    boolean add(Call call) {
        Entry recorded = expected();
        return (recorded == null
                        || (recorded.kind() == call.kind() && recorded.name().equals(call.name())))
                && calls.add(call);
    }

    /** Returns what a guard has answered in this replay, if it has been asked. */
    @Nullable
    Boolean answerOf(String guard) {
        return guards.get(guard);
    }

    /**
     * Answers a guard that has not been asked in this replay. Markers with no other call between them may be asked about in
     * any order.
     *
     * @return whether the history has the guard's marker here, or null if it does not reach this far
     */
    @Nullable
    Boolean ask(String guard) {
        int next = calls.size();
        while (isMarker(next) && !entries.get(next).name().equals(guard)) {
            next++;
        }
        boolean isNew = next >= entries.size();
        boolean found = isMarker(next);
        guards.put(guard, isNew || found);
        passMarkers(false);
        return isNew ? null : found;
    }

    private void passMarkers(boolean optionalToo) {
        while (isMarker(calls.size())) {
            Entry marker = entries.get(calls.size());
            if (!guards.getOrDefault(marker.name(), false) && !(optionalToo && marker.isOptional())) {
                return;
            }
            calls.add(new Call.Marker(marker.name(), marker.isOptional()));
        }
    }

    private boolean isMarker(int index) {
        return index < entries.size() && entries.get(index).kind() == Kind.CHANGE;
    }

    /** Says that the method does something else than the expected call. */
    Stop.Stuck mismatch(String instead, @Nullable Throwable thrown) {
        Entry recorded = entries.get(calls.size());
        String advice = recorded.kind() == Kind.CHANGE
                ? ". The run took the new branch of that guard, so the method must call flow.changed or flow.retired here."
                : "";
        return new Stop.Stuck(
                "The replay does not match the record at call " + (calls.size() + 1) + ": the record has "
                        + describe(recorded.kind(), recorded.name()) + ", but the method " + instead + " (W3)" + advice,
                recorded.kind() == Kind.CHANGE ? unknownMarker(recorded, thrown) : thrown);
    }

    private static Throwable unknownMarker(Entry marker, @Nullable Throwable thrown) {
        var unknown = new NewerReleaseException("Another release took the branch " + Paths.quote(marker.name()));
        if (thrown != null) {
            unknown.addSuppressed(thrown);
        }
        return unknown;
    }

    static String describe(Kind kind, String name) {
        return "the " + kind.name().toLowerCase(Locale.ROOT) + " \"" + name + "\"";
    }
}
