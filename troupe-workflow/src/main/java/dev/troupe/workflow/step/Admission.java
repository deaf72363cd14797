package dev.troupe.workflow.step;

import static java.util.Objects.requireNonNull;

import dev.troupe.workflow.history.RunMessage.Ending;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt needs before it may run: a place on its node, and a permit if its step has a limit. A new
 * attempt gets its permit first, so steps that wait for a limit keep no other step from running. Any thread may call it.
 */
final class Admission {
    // I1: the place and the permit are given back once, by whoever clears `admitted`.

    private final StepHost host;
    private final StepLine line;
    private final StepLine.Ticket ticket;
    private final @Nullable PermitSource limit;
    private final String limitKey;
    private final String limitTicket;
    private final AtomicReference<StepLine.@Nullable Place> admitted = new AtomicReference<>();
    private volatile @Nullable Ending refusal;

    Admission(StepHost host, StepPlan<?> plan, StepLine.Ticket ticket, String limitTicket) {
        this.host = host;
        this.ticket = ticket;
        this.limitTicket = limitTicket;
        line = host.line();
        limit = plan.limit();
        limitKey = plan.limitKey();
    }

    boolean needsPermit() {
        return limit != null;
    }

    /**
     * Asks for the permit, and runs the action whatever the outcome. It does not block.
     *
     * @param placed whether to take the place first, as an attempt must whose turn in a line has come
     */
    void requestPermit(boolean placed, Runnable then) {
        PermitSource source = requireNonNull(limit);
        StepLine.Place first = placed ? line.enter(ticket) : null;
        if (placed && first == null) {
            refusal = new Ending.NoRoom();
            then.run();
            return;
        }
        line.countRequest(ticket, 1);
        source.request(new PermitSource.Request(limitTicket, limitKey, host.workflow(), ticket.run()), verdict -> {
            line.countRequest(ticket, -1);
            if (verdict != PermitSource.Verdict.GRANTED) {
                refusal = verdict == PermitSource.Verdict.IN_LINE
                        ? new Ending.InLine(source.name())
                        : new Ending.NoPermit();
                if (first != null) {
                    line.release(first);
                }
            } else if (first != null) {
                admitted.set(first);
            } else if (!enter()) {
                refusal = new Ending.NoPermit(); // it joins the line under a new ticket, which no late message can name
                source.releaseUnused(limitTicket);
            }
            then.run();
        });
    }

    /** Returns why {@link #requestPermit} has not admitted the attempt, if it has not. */
    @Nullable
    Ending refusal() {
        return refusal;
    }

    /** Takes a place, and returns whether there was one. */
    boolean enter() {
        StepLine.Place place = line.enter(ticket);
        admitted.set(place);
        return place != null;
    }

    /** Tells the limit that the work is about to begin. */
    void started() {
        if (limit != null) {
            limit.started(limitTicket);
        }
    }

    /** Runs the step's code as the holder of the permit. */
    <T extends @Nullable Object> T holding(Callable<T> code) throws Exception {
        return limit == null ? code.call() : limit.holding(limitKey, code);
    }

    /** Gives up the row that the limit has put in line for the attempt, if there is one. */
    void leaveLimitLine() {
        if (refusal instanceof Ending.InLine) {
            requireNonNull(limit).release(limitTicket);
        }
    }

    /** Gives back the place and the permit, if it has them. */
    void vacate() {
        StepLine.Place place = admitted.getAndSet(null);
        if (place != null) {
            line.release(place);
            if (limit != null) {
                limit.release(limitTicket);
            }
        }
    }
}
