package dev.troupe.workflow.step;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many attempts of one workflow run at once on one node, and admits the others in order of arrival.
 *
 * <p>A waiting attempt is only a ticket here. It has no thread, and its run may leave memory. When a place is free, it is
 * reserved for the first ticket, and the run gets {@link RunMessage.Admit}. The line is not stored: a run's history says
 * which of its attempts wait, and the run joins again whenever it is loaded or its timer fires.
 *
 * <p>A run cannot leave memory while an attempt runs, so the size of those runs is limited too.
 *
 * <p>An attempt may wait here with a permit of its limit reserved, and the attempts that hold the places may be waiting for
 * that permit. So a limit none of whose attempts has a place gets an extra place, and its permits keep moving.
 */
public final class StepLine {
    // I1: the first waiting ticket does not fit.
    // I2: `taken` counts the running attempts and the reservations, and `occupants` has the runs of both. Extra places
    //     are in neither.
    // I3: a limit that has a waiting ticket has a place. With its extra one, it never has more than `places`.
    private static final long CLAIM_NANOS = 5_000_000_000L;
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 16; // decoded, they take more again
    private static final int RUN_BYTES = 4096; // in memory, beside its values

    /**
     * An attempt's claim to a place.
     *
     * @param bytes the size of its run
     * @param limit the name of the limit whose permit it has, or has been offered
     */
    public record Ticket(
            String key, String run, long bytes, @Nullable String limit) {}

    /** A place that an attempt has, or that is reserved for it. */
    record Place(Ticket ticket, boolean extra) {}

    private static final class LimitShare {
        private final SequencedMap<String, Ticket> waiting = new LinkedHashMap<>();
        private int places;
    }

    private static final class Occupant {
        private final long bytes;
        private int places;

        Occupant(long bytes) {
            this.bytes = bytes;
        }
    }

    private final MailContext mailContext;
    private final int places;
    private final Function<String, DurablePid<RunMessage>> runs;
    private final BooleanSupplier closing;

    // Guarded by this.
    private final SequencedMap<String, Ticket> waiting = new LinkedHashMap<>();
    private final Map<String, Place> reserved = new HashMap<>();
    private final Map<String, LimitShare> limits = new LinkedHashMap<>();
    private final Map<String, Occupant> occupants = new HashMap<>();
    private int taken;
    private long takenBytes;
    private long requestBytes;

    StepLine(
            MailContext mailContext,
            int places,
            Function<String, DurablePid<RunMessage>> runs,
            BooleanSupplier closing) {
        this.mailContext = mailContext;
        this.places = places;
        this.runs = runs;
        this.closing = closing;
    }

    /** Returns whether a new attempt would have to wait. */
    public synchronized boolean isBusy() {
        return taken == places || !waiting.isEmpty();
    }

    /** Returns whether so many runs wait in memory for a permit that further ones should wait in the store. */
    public synchronized boolean hasTooManyRequests() {
        return requestBytes >= MAX_BYTES / 2;
    }

    /** Counts a request for a permit in, with 1, or out, with -1. */
    synchronized void countRequest(Ticket ticket, int sign) {
        requestBytes += sign * (ticket.bytes() + RUN_BYTES);
    }

    /** Returns how many tickets wait. */
    public synchronized int length() {
        return waiting.size();
    }

    /** Returns whether a place is reserved for this key. */
    public synchronized boolean hasReserved(String key) {
        return reserved.containsKey(key);
    }

    /** Puts a ticket at the end of the line, unless its key is here already. It does not block. */
    public void join(Ticket ticket) {
        change(() -> {
            if (!reserved.containsKey(ticket.key())
                    && waiting.putIfAbsent(ticket.key(), ticket) == null
                    && ticket.limit() != null) {
                share(ticket.limit()).waiting.put(ticket.key(), ticket);
            }
        });
    }

    /** Takes a key out of the line, and frees the place that is reserved for it. It does not block. */
    public void leave(String key) {
        change(() -> {
            stopWaiting(key);
            Place place = reserved.remove(key);
            if (place != null) {
                vacate(place);
            }
        });
    }

    /** Takes the place that is reserved for the ticket's key, or a free one. Returns null if there is neither. */
    synchronized @Nullable Place enter(Ticket ticket) {
        Place place = reserved.remove(ticket.key());
        return place == null && waiting.isEmpty() && fits(ticket) ? occupy(ticket, false) : place;
    }

    /** Gives back a place that {@link #enter} took. */
    void release(Place place) {
        change(() -> vacate(place));
    }

    private void change(Runnable underLock) {
        List<Place> admitted = new ArrayList<>(0);
        synchronized (this) {
            underLock.run();
            while (!waiting.isEmpty() && fits(waiting.firstEntry().getValue()) && !closing.getAsBoolean()) {
                admitted.add(reserve(waiting.firstEntry().getValue(), false));
            }
            for (LimitShare share : limits.values()) {
                if (share.places == 0 && !share.waiting.isEmpty() && !closing.getAsBoolean()) {
                    admitted.add(reserve(share.waiting.firstEntry().getValue(), true));
                }
            }
        }
        admitted.forEach(place -> mailContext.fork(() -> admit(place)));
    }

    private Place reserve(Ticket ticket, boolean extra) {
        stopWaiting(ticket.key());
        Place place = occupy(ticket, extra);
        reserved.put(ticket.key(), place);
        return place;
    }

    private void stopWaiting(String key) {
        Ticket ticket = waiting.remove(key);
        if (ticket != null && ticket.limit() != null) {
            share(ticket.limit()).waiting.remove(key);
        }
    }

    private LimitShare share(String limit) {
        return limits.computeIfAbsent(limit, _ -> new LimitShare());
    }

    /** Offers a reserved place to its run. The reservation lapses unless the attempt soon claims it. */
    private void admit(Place place) {
        Ticket ticket = place.ticket();
        boolean accepted = false;
        try {
            accepted = runs.apply(ticket.run()).<Answer>ask(reply -> new RunMessage.Admit(ticket.key(), reply))
                    == Answer.YES;
        } catch (AskException _) {
            // The run joins again when its timer fires.
        } finally {
            if (accepted) {
                var _ = mailContext.scheduler().timeouts().schedule(CLAIM_NANOS, () -> lapse(place));
            } else {
                lapse(place);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // a later reservation for the same key has an equal place
    private void lapse(Place place) {
        change(() -> {
            if (reserved.get(place.ticket().key()) == place) {
                reserved.remove(place.ticket().key());
                vacate(place);
            }
        });
    }

    private boolean fits(Ticket ticket) {
        return taken < places
                && (ticket.limit() == null || share(ticket.limit()).places < places)
                && (taken == 0 || takenBytes + ticket.bytes() <= MAX_BYTES || occupants.containsKey(ticket.run()));
    }

    private Place occupy(Ticket ticket, boolean extra) {
        if (ticket.limit() != null) {
            share(ticket.limit()).places++;
        }
        if (!extra) {
            taken++;
            Occupant occupant = occupants.computeIfAbsent(ticket.run(), _ -> new Occupant(ticket.bytes()));
            if (occupant.places++ == 0) {
                takenBytes += occupant.bytes;
            }
        }
        return new Place(ticket, extra);
    }

    private void vacate(Place place) {
        Ticket ticket = place.ticket();
        if (ticket.limit() != null) {
            share(ticket.limit()).places--;
        }
        if (!place.extra()) {
            taken--;
            Occupant occupant = Objects.requireNonNull(occupants.get(ticket.run()));
            if (--occupant.places == 0) {
                occupants.remove(ticket.run());
                takenBytes -= occupant.bytes;
            }
        }
    }
}
