package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.store.Address;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunStatus;
import dev.troupe.workflow.WorkflowFailedException;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every {@link Run}. */
record RunHandle<O extends @Nullable Object>(Registration<?, ?> workflow, DurablePid<RunMessage> pid, Values<O> results)
        implements Run<O> {
    void start(byte[] input) {
        if (ThreadContext.current().outputs() != null) {
            pid.tell(new RunMessage.Start(input, null, null));
        } else if (request(reply -> new RunMessage.Start(input, null, reply)) == Answer.MISFIT) {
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
            case Outcome.Value(byte[] result) -> results.decode(result, workflow.references());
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
            return Messaging.insist(pid, RunMessage.Await::new, timeout).orElseThrow(this::unknown);
        } catch (AskException e) {
            if (e.reason() != AskException.Reason.TIMEOUT) {
                throw e;
            }
            throw new AskException(e.reason(), true, late(timeout), e);
        }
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

    private History history() {
        var history = new History();
        try {
            events(Integer.MAX_VALUE).forEach(recorded -> history.apply(recorded.event()));
        } catch (StoreException e) {
            if (e.getCause() != null || !events(1).isEmpty()) { // or else it was deleted while it was read
                throw e;
            }
        }
        if (!history.exists()) {
            throw unknown();
        }
        return history;
    }

    private List<Recorded<RunEvent>> events(int limit) {
        return workflow.runs().history(id(), RunEvent.class, 0, limit);
    }

    private NoSuchElementException unknown() {
        return new NoSuchElementException(this + " was never started, or has been deleted after its retention");
    }

    @Override
    public boolean signal(String name, Object value) {
        return signal(
                name,
                value,
                Trace.random(workflow.mailContext().scheduler().random()).id());
    }

    @Override
    public boolean signal(String name, Object value, String signalId) {
        Address.check(name, "signal's name");
        Address.check(signalId, "signal's id");
        Class<?> type = requireNonNull(value, "The signal is null") instanceof Enum<?> constant
                ? constant.getDeclaringClass()
                : value.getClass();
        byte[] encoded = Values.<Object>of(type).encode(value, workflow.references());
        return switch (request(reply -> new RunMessage.Signal(signalId, name, encoded, reply))) {
            case YES -> true;
            case NO -> false;
            case MISFIT ->
                throw new IllegalArgumentException(this + " waits for a signal " + Paths.quote(name)
                        + " of another type than " + type.getSimpleName());
            case FULL ->
                throw new IllegalStateException(this + " is at its limit of " + RunActor.MOST_SIGNALS
                        + " signals, or of " + (Replay.MOST_BYTES >> 20) + " MiB of results and signals");
        };
    }

    @Override
    public boolean cancel() {
        return request(RunMessage.Cancel::new) == Answer.YES;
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

    private Answer request(Function<Reply<Answer>, RunMessage> request) {
        return Messaging.insist(pid, request, workflow.mailContext().limits().ask());
    }

    @Override
    public String toString() {
        return "The run " + Paths.quote(id()) + " of " + workflow.name();
    }
}
