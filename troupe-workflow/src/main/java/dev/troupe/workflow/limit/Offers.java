package dev.troupe.workflow.limit;

import dev.troupe.AskException;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.UnregisteredTypeException;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.limit.LimitMessage.OfferEnded;
import dev.troupe.workflow.limit.LimitMessage.OfferOutcome;
import dev.troupe.workflow.limit.LimitMessage.Probed;
import dev.troupe.workflow.step.FailoverAsk;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The permits of a limit that are reserved for steps, and the talk with their runs. None of this is stored: a waiter keeps its
 * row until it has claimed its permit, so the next owner of the limit makes the same offers. Turn owner only.
 */
final class Offers {
    /** The most that may be open. It bounds how many runs a limit with no concurrency loads at once. */
    static final int MAX_OPEN = 1000;

    private static final Duration TIMEOUT = DurableExtension.DEFAULT_LEASE.multipliedBy(2); // outlasts a failover
    private static final long REPEAT_MICROS = 3_000_000;
    private static final long OVERDUE_MICROS = 1_000_000; // a step that has a place claims within two commits
    private static final Codec<Object> RUN_MESSAGES = runMessages();

    private static final class Offer {
        private final Waiter waiter;
        private long repeatAt = History.NEVER; // while the run is being asked
        private long overdueAt = History.NEVER; // until the run has first accepted

        Offer(Waiter waiter) {
            this.waiter = waiter;
        }
    }

    private final LimitTurn turn;
    private final Map<String, Offer> open = new LinkedHashMap<>();
    private final Map<String, Boolean> absent = new LinkedHashMap<>(); // each workflow, and whether it is being probed

    Offers(LimitTurn turn) {
        this.turn = turn;
    }

    @SuppressWarnings("unchecked") // only run messages are sent with it
    private static Codec<Object> runMessages() {
        return (Codec<Object>) (Codec<?>) Codec.forMessages(RunMessage.class);
    }

    int size() {
        return open.size();
    }

    /** Returns the keys of the offers that are not overdue. An overdue one was accepted, but its step has found no place. */
    List<String> timelyKeys() {
        return open.values().stream()
                .filter(offer -> offer.overdueAt > turn.now())
                .map(offer -> offer.waiter.key())
                .toList();
    }

    List<Waiter> waiters() {
        return open.values().stream().map(offer -> offer.waiter).toList();
    }

    /** Returns whether an offer is open, or a workflow is to be probed. */
    boolean needsTicks() {
        return !open.isEmpty() || !absent.isEmpty();
    }

    /**
     * Reserves a permit and tells the run. It returns false if the waiter has an offer already, or its workflow is out of
     * reach: those steps are passed over, so that they hold up nobody else.
     */
    boolean make(Waiter waiter) {
        if (open.containsKey(waiter.ticket()) || absent.containsKey(waiter.workflow())) {
            return false;
        }
        var offer = new Offer(waiter);
        open.put(waiter.ticket(), offer);
        send(offer);
        return true;
    }

    /** Ends a reservation, and returns its waiter if there was one. */
    @Nullable
    Waiter remove(String ticket) {
        Offer offer = open.remove(ticket);
        return offer == null ? null : offer.waiter;
    }

    /** Takes note of how an offer ended, and returns the waiter whose reservation that ends. */
    @Nullable
    Waiter ended(OfferEnded ended) {
        Offer offer = open.get(ended.ticket());
        if (offer == null) {
            return null;
        }
        Waiter waiter = offer.waiter;
        switch (ended.outcome()) {
            case ACCEPTED -> {
                offer.repeatAt = turn.now() + REPEAT_MICROS;
                offer.overdueAt = Math.min(offer.overdueAt, turn.now() + OVERDUE_MICROS);
                return null;
            }
            case DECLINED -> turn.write(turn.tables.dequeue(waiter.ticket()));
            case FAILED -> sendBack(waiter);
            case TIMED_OUT -> {
                sendBack(waiter);
                absent.putIfAbsent(waiter.workflow(), false);
            }
            case NOT_SENT -> absent.putIfAbsent(waiter.workflow(), false);
        }
        return remove(ended.ticket());
    }

    /** A run that cannot be asked would block the front of the line for good. It joins again when it reads its mail. */
    private void sendBack(Waiter waiter) {
        turn.write(turn.tables.dequeue(waiter.ticket()));
        run(waiter.workflow(), waiter.run()).tell(new RunMessage.Missed(turn.name, waiter.ticket()));
    }

    /** Asks again about the offers that have not been claimed, and about the workflows that are out of reach. */
    void repeat() {
        open.values().stream().filter(offer -> offer.repeatAt <= turn.now()).forEach(this::send);
        absent.replaceAll((workflow, probing) -> {
            if (!probing) {
                probe(workflow);
            }
            return true;
        });
    }

    void probed(Probed probed) {
        absent.compute(probed.workflow(), (_, _) -> probed.answered() ? null : false);
    }

    private void send(Offer offer) {
        offer.repeatAt = History.NEVER;
        String ticket = offer.waiter.ticket();
        DurablePid<Object> run = run(offer.waiter.workflow(), offer.waiter.run());
        turn.pipe(
                () -> {
                    Answer answer = FailoverAsk.<Object, Answer>ask(
                            run, reply -> new RunMessage.Offer(turn.name, ticket, reply), TIMEOUT);
                    return new OfferEnded(ticket, answer == Answer.YES ? OfferOutcome.ACCEPTED : OfferOutcome.DECLINED);
                },
                failure -> new OfferEnded(ticket, outcomeOf(failure)));
    }

    private OfferOutcome outcomeOf(Throwable failure) {
        if (turn.node.isClosing() || Fault.of(failure).causes().contains(UnregisteredTypeException.class.getName())) {
            return OfferOutcome.NOT_SENT;
        }
        return failure instanceof AskException ask && ask.reason() == AskException.Reason.TIMEOUT
                ? OfferOutcome.TIMED_OUT
                : OfferOutcome.FAILED;
    }

    /** Any run can answer this, whether or not it exists. */
    private void probe(String workflow) {
        DurablePid<Object> anyRun = run(workflow, LimitActor.TYPE);
        turn.pipe(
                () -> {
                    var _ = anyRun.<Answer>ask(RunMessage.Look::new, TIMEOUT);
                    return new Probed(workflow, true);
                },
                _ -> new Probed(workflow, false));
    }

    private DurablePid<Object> run(String workflow, String id) {
        return turn.node.pid(new Address(workflow, id), null, () -> RUN_MESSAGES);
    }
}
