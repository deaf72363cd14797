package dev.troupe.workflow.registration;

import static java.util.Objects.requireNonNull;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.durable.Follower;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.RunUpdate;
import dev.troupe.workflow.step.Values;
import dev.troupe.workflow.table.StreamTable;
import dev.troupe.workflow.table.StreamTable.Item;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Queue;

/**
 * Follows a run's stream. Each commit that adds to the stream, or ends the run, also adds to the run's journal, so the
 * follower waits for that. One thread uses it at a time.
 */
final class RunFollower<T> implements Follower<RunUpdate<T>> {
    // I1: `seq` was read before the last read of the stream, so no item falls between that read and the wait.
    private final Registration<?, ?> workflow;
    private final String id;
    private final Instant startedAt; // tells the run from a later one with the same id
    private final Values<T> values;
    private final Queue<Item> page = new ArrayDeque<>();
    private long offset; // of the last item that was read
    private long seq = -1;
    private boolean caughtUp = true;
    private boolean ended;

    RunFollower(Registration<?, ?> workflow, RunSummary run, Values<T> values, long afterOffset) {
        this.workflow = workflow;
        this.values = values;
        id = run.id();
        startedAt = run.startedAt();
        offset = afterOffset;
    }

    @Override
    public boolean await(Duration timeout) {
        return fill(Target.nanos(timeout, "timeout"));
    }

    @Override
    public boolean hasNext() {
        return fill(Target.FOREVER) && !page.isEmpty();
    }

    @Override
    public RunUpdate<T> next() {
        if (!hasNext()) {
            throw new NoSuchElementException("The run has ended");
        }
        Item item = page.element();
        RunUpdate<T> update = item.withdraws() > 0
                ? new RunUpdate.Withdrawn<>(item.offset(), requireNonNull(item.step()), item.withdraws())
                : new RunUpdate.Value<>(
                        item.offset(),
                        values.decodeAnswer(
                                item.value().value(), workflow.host().references()),
                        Optional.ofNullable(item.step()));
        page.remove();
        return update;
    }

    private boolean fill(long timeoutNanos) {
        Clock clock = workflow.host().mailContext().scheduler().timeouts();
        long start = clock.nanoTime();
        while (page.isEmpty() && !ended) {
            if (caughtUp) {
                long found = workflow.awaitChange(id, seq, Math.max(0, timeoutNanos - (clock.nanoTime() - start)));
                if (found == seq) {
                    return false;
                }
                seq = found;
                caughtUp = false;
            }
            read();
        }
        return true;
    }

    private void read() {
        StreamTable.Page found = StreamTable.after(workflow.reads(), workflow.name(), id, offset);
        RunSummary run = found.run();
        if (run == null || !run.startedAt().equals(startedAt)) {
            ended = true; // it has been deleted
            return;
        }
        for (Item item : found.items()) {
            offset = item.offset();
            if (item.withdraws() > 0 || values.includes(item.value())) {
                page.add(item);
            }
        }
        caughtUp = found.isLast();
        ended = caughtUp && run.state().isEnded();
    }
}
