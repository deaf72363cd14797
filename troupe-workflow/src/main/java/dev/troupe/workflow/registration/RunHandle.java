package dev.troupe.workflow.registration;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.Follower;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunStatus;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.RunUpdate;
import dev.troupe.workflow.WorkflowFailedException;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.history.RunMessage.Standing;
import dev.troupe.workflow.history.Signals;
import dev.troupe.workflow.step.FailoverAsk;
import dev.troupe.workflow.step.Values;
import dev.troupe.workflow.table.RunTable;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link Run}. */
record RunHandle<O extends @Nullable Object>(Registration<?, ?> workflow, DurablePid<RunMessage> pid, Values<O> results)
        implements Run<O> {
    void start(byte[] input, RunMessage.@Nullable Options options) {
        if (requestOrStore(reply -> new RunMessage.Start(input, null, options, reply)) == Answer.MISFIT) {
            throw new IllegalArgumentException(this + " was started with another input");
        }
    }

    @Override
    public String id() {
        return pid.id();
    }

    @Override
    public O result(Duration timeout) {
        return switch (outcome(timeout)) {
            case Outcome.Value(byte[] result) ->
                results.decodeAnswer(result, workflow.host().references());
            case Outcome.Failure(Fault fault, boolean cancelled) ->
                throw new WorkflowFailedException(
                        this + (cancelled ? " was cancelled" : " failed: " + fault.describe()),
                        cancelled,
                        fault.step(),
                        fault.reason(),
                        fault.causes());
        };
    }

    private Outcome outcome(Duration timeout) {
        if (timeout.isZero()) {
            return recordedOutcome();
        }
        try {
            return awaitOutcome(Target.nanos(timeout, "timeout"));
        } catch (AskException e) {
            if (e.reason() != AskException.Reason.TIMEOUT) {
                throw e;
            }
            throw new AskException(e.reason(), true, late(timeout), e);
        }
    }

    /** A run that has nothing to do answers at once, so that it can leave memory. It is asked again when it has changed. */
    private Outcome awaitOutcome(long timeoutNanos) {
        Clock clock = workflow.host().mailContext().scheduler().timeouts();
        long start = clock.nanoTime();
        LongSupplier left = () -> Math.max(0, timeoutNanos - (clock.nanoTime() - start));
        for (long nanos = timeoutNanos; nanos > 0; nanos = left.getAsLong()) {
            Standing standing = FailoverAsk.ask(pid, RunMessage.Await::new, Duration.ofNanos(nanos));
            if (standing.outcome() != null) {
                return standing.outcome();
            } else if (standing.lastSeq() == 0) {
                var _ = history(); // throws, unless a start was on its way
            }
            try {
                var _ = workflow.awaitChange(id(), standing.lastSeq(), left.getAsLong());
            } catch (StoreException e) { // the next ask waits out an outage, and fails if the store is closed
                if (Thread.currentThread().isInterrupted()) {
                    throw new AskException(AskException.Reason.INTERRUPTED, true, String.valueOf(e.getMessage()), e);
                }
            }
        }
        throw new AskException(AskException.Reason.TIMEOUT, true, "The time is up", null);
    }

    private Outcome recordedOutcome() {
        Outcome outcome = history().outcome();
        if (outcome == null) {
            throw new AskException(AskException.Reason.TIMEOUT, true, late(Duration.ZERO), null);
        }
        return outcome;
    }

    private String late(Duration timeout) {
        return this + " did not end within " + timeout + ". It goes on; its status shows where it is.";
    }

    @Override
    public RunStatus status() {
        return history().status(workflow.name(), id());
    }

    /** A start that was stored with a turn or a transaction may not have been handled yet, and then this waits for it. */
    private History history() {
        var _ = workflow.readsOf(id());
        return storedHistory()
                .or(() -> {
                    if (workflow.host().node().awaitInMail(new Address(workflow.name(), id()))) {
                        var _ = request(RunMessage.Look::new);
                    }
                    return storedHistory();
                })
                .orElseThrow(this::unknown);
    }

    private Optional<History> storedHistory() {
        try {
            return Optional.of(History.of(events(Integer.MAX_VALUE))).filter(History::exists);
        } catch (StoreException e) {
            throw e.getCause() == null && events(1).isEmpty() ? unknown() : e; // it was deleted while it was read
        }
    }

    private List<RunEvent> events(int limit) {
        return workflow.runs().history(id(), RunEvent.class, 0, limit).stream()
                .map(Recorded::event)
                .toList();
    }

    private NoSuchElementException unknown() {
        return new NoSuchElementException(this + " was never started, or has been deleted");
    }

    @Override
    public <T> Follower<RunUpdate<T>> follow(Class<T> type, long afterOffset) {
        Values<T> values = Values.<T>of(type);
        if (afterOffset < 0) {
            throw new IllegalArgumentException("Offsets count from 1, so none is after " + afterOffset);
        }
        RunSummary run =
                row().or(() -> history().exists() ? row() : Optional.empty()).orElseThrow(this::unknown);
        return new RunFollower<T>(workflow, run, values, afterOffset);
    }

    private Optional<RunSummary> row() {
        return RunTable.get(workflow.readsOf(id()), workflow.name(), id());
    }

    @Override
    public <T> Optional<T> latest(Class<T> type) {
        return new RunStream<T>(workflow, id(), Values.<T>of(type)).latest();
    }

    @Override
    public boolean signal(String name, Object value) {
        return signal(name, value, workflow.host().randomId());
    }

    @Override
    public boolean signal(String name, Object value, String signalId) {
        Address.check(name, "signal's name");
        Address.check(signalId, "signal's id");
        byte[] encoded = Values.ofValue(requireNonNull(value, "The signal is null"))
                .encode(value, workflow.host().references());
        return switch (requestOrStore(reply -> new RunMessage.Signal(signalId, name, encoded, reply))) {
            case YES -> true;
            case NO -> false;
            case MISFIT ->
                throw new IllegalArgumentException(this + " waits for a signal " + Paths.quote(name)
                        + " of another type than " + value.getClass().getSimpleName());
            case FULL ->
                throw new IllegalStateException(this + " is at its limit of " + Signals.MAX_COUNT + " signals, or of "
                        + (History.MAX_BYTES >> 20) + " MiB of results and signals");
        };
    }

    @Override
    public boolean cancel() {
        return requestOrStore(RunMessage.Cancel::new) == Answer.YES;
    }

    @Override
    public boolean retry() {
        return request(RunMessage.Retry::new) == Answer.YES;
    }

    @Override
    public boolean skipUndo(String step) {
        Address.check(step, "step's name");
        return request(reply -> new RunMessage.Skip(step, reply)) == Answer.YES;
    }

    @Override
    public boolean delete() {
        Answer answer = request(reply -> new RunMessage.Purge(History.NEVER, reply));
        if (answer == Answer.MISFIT) {
            throw new IllegalStateException(this + " is a child, which its parent may yet undo. Delete the parent.");
        }
        return answer == Answer.YES;
    }

    /** Makes a request, or with no reply, a message to store. */
    private interface StorableRequest {
        RunMessage make(@Nullable Reply<Answer> reply);
    }

    /** Where the caller's own commit decides, the request is stored with that, and nobody waits for the answer. */
    private Answer requestOrStore(StorableRequest request) {
        if (ThreadContext.current().outputs() == null && !workflow.host().node().joinsTransaction()) {
            return request(request::make);
        }
        pid.tell(request.make(null));
        return Answer.YES;
    }

    private Answer request(Function<Reply<Answer>, RunMessage> request) {
        return FailoverAsk.ask(
                pid, request, workflow.host().mailContext().limits().ask());
    }

    @Override
    public String toString() {
        return "The run " + Paths.quote(id()) + " of " + workflow.name();
    }
}
