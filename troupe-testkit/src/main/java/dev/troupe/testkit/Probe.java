package dev.troupe.testkit;

import dev.troupe.Actor;
import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.testkit.check.UnclaimedEvents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * An actor that keeps its mail for the test to look at. Give {@link #pid} to the actor under test. A request that it
 * gets stays open until the test uses its {@code Reply}.
 *
 * <p>The methods that wait do so for 10 seconds unless told otherwise, and then throw an {@link AssertionError}. In a
 * {@link Simulation} those are virtual seconds.
 *
 * <!-- given: TestKit kit; record Quote(String item, Reply<Integer> reply) {} -->
 * {@snippet :
 * Probe<Quote> prices = kit.probe();
 * CompletableFuture<Integer> price = prices.pid().askAsync(reply -> new Quote("tea", reply));
 *
 * prices.next().reply().send(4);
 *
 * assertEquals(4, price.join());
 * }
 *
 * @param <T> the messages that it takes
 */
public final class Probe<T> {
    private final TestKit kit;
    private final UnclaimedEvents<T> inbox;
    private final Pid<T> pid;

    /** A class of its own, so that a simulation knows not to crash it. */
    private static final class Recorder<T> implements Actor<T> {
        private final UnclaimedEvents<T> inbox;

        private Recorder(UnclaimedEvents<T> inbox) {
            this.inbox = inbox;
        }

        @Override
        public void receive(Context<T> ctx, T message) {
            inbox.add(message);
        }
    }

    Probe(TestKit kit, String name) {
        this.kit = kit;
        var mail = new UnclaimedEvents<T>(kit.mailContext());
        inbox = mail;
        pid = kit.system().spawn(name, Props.<T>of(() -> new Recorder<>(mail)).mailbox(Integer.MAX_VALUE));
    }

    /** Returns its address. */
    public Pid<T> pid() {
        return pid;
    }

    /** Waits for the next message. */
    public T next() {
        return next(TestKit.PATIENCE);
    }

    /** Waits this long for the next message. */
    public T next(Duration within) {
        return await("a message", within);
    }

    /** Waits for this many messages, and returns them in the order in which they came. */
    public List<T> next(int count) {
        var messages = new ArrayList<T>(count);
        while (messages.size() < count) {
            messages.add(await("message " + (messages.size() + 1) + " of " + count, TestKit.PATIENCE));
        }
        return messages;
    }

    /** Waits for the next message, and fails unless it equals this one. */
    public void expect(T expected) {
        T message = await(expected, TestKit.PATIENCE);
        if (!expected.equals(message)) {
            throw mismatch(expected, message);
        }
    }

    /** Waits for the next message, and fails unless it is of this type. */
    public <M extends T> M expectType(Class<M> type) {
        T message = await("a " + type.getName(), TestKit.PATIENCE);
        if (!type.isInstance(message)) {
            throw mismatch("a " + type.getName(), message);
        }
        return type.cast(message);
    }

    /** Lets the actors {@link TestKit#settle settle}, and fails if there is a message then. It waits for no timer. */
    public void expectNothing() {
        kit.settle();
        List<T> messages = inbox.unclaimed();
        if (!messages.isEmpty()) {
            throw mismatch("nothing", messages.getFirst());
        }
    }

    private T await(Object expected, Duration within) {
        return inbox.claim(_ -> true, within).orElseThrow(() -> mismatch(expected, "nothing within " + within));
    }

    private AssertionError mismatch(Object expected, Object actual) {
        return new AssertionError(pid.path() + " expected " + expected + ", but got " + actual);
    }

    @Override
    public String toString() {
        return "Probe[" + pid.path() + "]";
    }
}
