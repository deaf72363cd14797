package dev.troupe.lincheck;

import dev.troupe.Overflow;
import dev.troupe.Supervisor;
import dev.troupe.core.mailbox.ActorSettings;
import dev.troupe.core.mailbox.Mailbox;
import dev.troupe.core.mailbox.MailboxCursor;
import dev.troupe.core.mailbox.Signal;
import dev.troupe.core.schedule.BlockingProfile;
import dev.troupe.core.schedule.Task;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.TimeLimits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.Operation;
import org.junit.jupiter.api.Test;

/** G2, G3 and G5: the mailbox is a bounded queue in which exactly one sender finds an idle actor. */
public class MailboxTest {
    private static final MailContext MAIL_CONTEXT =
            new MailContext(new QueueScheduler(), new TimeLimits(Duration.ZERO, Duration.ZERO, Duration.ZERO));

    private final Bare mailbox = new Bare(new TaskExecutor() {
        @Override
        public void activate(Task task) {
            activation = (Envelope) task;
        }

        @Override
        public void release() {}
    });
    private volatile Envelope activation;

    // The owner only.
    private Envelope position;
    private MailboxCursor cursor;
    private boolean loose;
    private boolean retired;

    @Operation
    public LocalActor.Offer offerAtCapacityOne(int message) {
        return offer(message, 1);
    }

    @Operation
    public LocalActor.Offer offerAtCapacityTwo(int message) {
        return offer(message, 2);
    }

    @Operation
    public LocalActor.Offer offerAtCapacityThree(int message) {
        return offer(message, 3);
    }

    private LocalActor.Offer offer(int message, int capacity) {
        var envelope = new Envelope(message, null);
        LocalActor.Offer offer = mailbox.offer(envelope, capacity);
        if (offer == LocalActor.Offer.FIRST) {
            activation = envelope;
        }
        return offer;
    }

    @Operation(runOnce = true)
    public void close() {
        mailbox.close();
    }

    @Operation
    public int backlog() {
        return mailbox.backlog();
    }

    @Operation(nonParallelGroup = "owner")
    public String takeOrRest() {
        return take(false, false);
    }

    @Operation(nonParallelGroup = "owner")
    public String takeInStrideOrRest() {
        return take(true, false);
    }

    @Operation(nonParallelGroup = "owner", runOnce = true)
    public String takeOrRetire() {
        return take(false, true);
    }

    private String take(boolean inBatch, boolean retire) {
        if (retired || position instanceof Signal.End) {
            return "end";
        } else if (position == null) {
            if (mailbox.isIdle()) {
                return "idle";
            }
            while (activation == null) {
                Thread.onSpinWait();
            }
            position = activation;
            activation = null;
            loose = !(position instanceof Signal);
            return current();
        } else if (loose) {
            loose = false;
            if (!inBatch && !retire && mailbox.tryGoIdleAfterLoose()) {
                position = null;
                return "empty";
            }
            mailbox.link(position);
        }
        Envelope successor = position.nextAcquire();
        if (cursor != null && (successor == null || !inBatch)) {
            mailbox.closeCursor(cursor);
            cursor = null;
        }
        if (successor == null && (retire ? mailbox.tryRetire(position) : mailbox.tryGoIdle(position))) {
            retired = retire;
            position = null;
            return "empty";
        } else if (successor != null && inBatch) {
            cursor = cursor == null ? mailbox.openCursor() : cursor;
            cursor.take(position, successor);
        } else {
            successor = position.awaitNext();
            mailbox.take(position, successor);
        }
        position = successor;
        return current();
    }

    private String current() {
        return position instanceof Signal.End ? "end" : position.message().toString();
    }

    /** What a mailbox is, with one thread. */
    public static class Model {
        private final Deque<Integer> waiting = new ArrayDeque<>();
        private Integer first; // it found the actor idle, and takes no room
        private boolean busy;
        private LocalActor.Offer refusal;

        public LocalActor.Offer offerAtCapacityOne(int message) {
            return offer(message, 1);
        }

        public LocalActor.Offer offerAtCapacityTwo(int message) {
            return offer(message, 2);
        }

        public LocalActor.Offer offerAtCapacityThree(int message) {
            return offer(message, 3);
        }

        private LocalActor.Offer offer(int message, int capacity) {
            if (refusal != null) {
                return refusal;
            } else if (!busy) {
                busy = true;
                first = message;
                return LocalActor.Offer.FIRST;
            }
            return waiting.size() < capacity && waiting.add(message) ? LocalActor.Offer.QUEUED : LocalActor.Offer.FULL;
        }

        public void close() {
            refusal = refusal == null ? LocalActor.Offer.CLOSED : refusal;
        }

        public int backlog() {
            return waiting.size();
        }

        public String takeOrRest() {
            Integer next = first != null ? first : waiting.poll();
            first = null;
            if (next != null || refusal != null) {
                return next != null ? next.toString() : "end";
            }
            String result = busy ? "empty" : "idle";
            busy = false;
            return result;
        }

        public String takeInStrideOrRest() {
            return takeOrRest();
        }

        public String takeOrRetire() {
            String result = takeOrRest();
            refusal = result.equals("empty") ? LocalActor.Offer.RETIRED : refusal;
            return result;
        }
    }

    /** The shipped mailbox, with no actor behind it. */
    private static final class Bare extends Mailbox<Integer> {
        Bare(TaskExecutor dedicated) {
            super(new ActorSettings(
                    MAIL_CONTEXT,
                    1,
                    Overflow.REJECT,
                    Supervisor.standard(),
                    0,
                    new BlockingProfile(),
                    dedicated,
                    null));
        }

        @Override
        public String name() {
            throw new UnsupportedOperationException();
        }

        @Override
        public ActorGroup children() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isSuspended() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void pushFront(List<Envelope> envelopes) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void passivate() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void requestStop(boolean afterMail) {
            throw new UnsupportedOperationException();
        }

        @Override
        public String path() {
            return "/user/bare";
        }

        @Override
        public Class<?> actorType() {
            return Bare.class;
        }

        @Override
        protected Throwable pendingCrash() {
            return null;
        }

        @Override
        protected void resume(Envelope position, TaskRunner runner) {
            throw new UnsupportedOperationException();
        }

        @Override
        protected void run(Envelope first, TaskRunner runner) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void stop(boolean afterMail, Watcher watcher) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Runnable watch(Watcher watcher) {
            throw new UnsupportedOperationException();
        }
    }

    /** Reads operations by name. Each offer's message is its place in the text. */
    private static ExecutionScenario scenario(String before, String... threads) {
        var messages = new AtomicInteger();
        Function<String, List<Actor>> operations = names -> Stream.of(names.split(" "))
                .map(name -> Stream.of(MailboxTest.class.getMethods())
                        .filter(method -> method.getName().equals(name))
                        .findFirst()
                        .orElseThrow())
                .map(method -> new Actor(
                        method, method.getParameterCount() == 0 ? List.of() : List.of(messages.incrementAndGet())))
                .toList();
        return new ExecutionScenario(
                operations.apply(before),
                Stream.of(threads).map(operations).toList(),
                operations.apply("backlog takeOrRest takeOrRest takeOrRest takeOrRest"),
                null);
    }

    /** Random scenarios seldom catch the owner at the end of a long busy period, so those are spelt out. */
    @Test
    void modelChecking() {
        String drained = "offerAtCapacityOne offerAtCapacityOne takeOrRest takeOrRest";
        String full = "offerAtCapacityTwo offerAtCapacityTwo offerAtCapacityTwo takeOrRest";
        String loose = "offerAtCapacityOne takeOrRest";
        String twoOffers = "offerAtCapacityOne offerAtCapacityOne";
        Searches.modelChecking(15, 300)
                .addCustomScenario(scenario(drained, "takeOrRest", twoOffers + " offerAtCapacityOne backlog"))
                .addCustomScenario(scenario(drained, "takeOrRest takeOrRest", twoOffers, "close"))
                .addCustomScenario(scenario(loose, "takeOrRest takeOrRest takeOrRest", twoOffers, "close"))
                .addCustomScenario(scenario(loose, "takeInStrideOrRest takeOrRest", twoOffers, "backlog"))
                .addCustomScenario(scenario(drained, "takeOrRetire takeOrRest", twoOffers, "backlog"))
                .addCustomScenario(scenario(
                        full,
                        "takeInStrideOrRest takeInStrideOrRest takeOrRest",
                        "offerAtCapacityTwo backlog",
                        twoOffers))
                .sequentialSpecification(Model.class)
                .check(MailboxTest.class);
    }

    @Test
    void stress() {
        Searches.stress(20, 500).sequentialSpecification(Model.class).check(MailboxTest.class);
    }
}
