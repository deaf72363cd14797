package dev.troupe.workflow.replay;

import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Publication;
import dev.troupe.workflow.history.PublishMark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the method publishes in one {@link Replay}, less what an earlier replay has stored.
 *
 * <p>Values are stored no later than the calls that follow them, so a value before a recorded call is old. After the last
 * call, the history's {@link PublishMark} decides. A release may add or remove joins and values there, unseen by the replay
 * check. So the marked value is recognised by its count and its hash, and failing that, by the results that precede it.
 */
public final class Publications {
    private static final int OVERHEAD_BYTES = 700; // a row's key, at most

    private final History history;
    private @Nullable PublishMark stored; // null once the method is past it
    private @Nullable PublishMark latest;
    private int recordedPosition = -1; // counted at the first value
    private int position;
    private int results;
    private int count;
    private List<Publication> unstored = new ArrayList<>(0);
    private long bytes;

    Publications(History history) {
        this.history = history;
        stored = history.publishMark();
    }

    /** Notes a call that is no marker, or the end of a {@code first}. */
    void called() {
        position++;
        results = 0;
        count = 0;
    }

    /** Notes that the method has been given a result. */
    void joined() {
        results++;
    }

    void add(Publication value) {
        var here = new PublishMark(position, results, ++count, Arrays.hashCode(value.value()));
        PublishMark mark = stored;
        if (position < recordedPosition() || (mark != null && position < mark.position())) {
            return;
        }
        if (mark != null && position == mark.position() && count == mark.count() && here.hash() == mark.hash()) {
            var _ = take();
            stored = null;
        } else if (mark == null || position > mark.position() || results > mark.results()) {
            unstored.add(value);
            bytes += value.value().length + OVERHEAD_BYTES;
            latest = here;
        }
    }

    private int recordedPosition() {
        if (recordedPosition < 0) {
            recordedPosition = history.choices().size()
                    + (int) history.entries().stream()
                            .filter(entry -> entry.kind() != Kind.CHANGE)
                            .count();
        }
        return recordedPosition;
    }

    /** Returns the values that are not stored yet, and forgets them. */
    public List<Publication> take() {
        List<Publication> taken = unstored;
        if (!taken.isEmpty()) {
            unstored = new ArrayList<>(0);
            bytes = 0;
        }
        return taken;
    }

    /** Returns about how large {@link #take} is. */
    public long bytes() {
        return bytes;
    }

    /** Returns where the last new value was published. */
    public @Nullable PublishMark mark() {
        return latest;
    }
}
