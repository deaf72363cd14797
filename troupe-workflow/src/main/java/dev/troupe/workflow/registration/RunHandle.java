package dev.troupe.workflow.registration;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunStatus;
import dev.troupe.workflow.WorkflowFailedException;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.history.Signals;
import dev.troupe.workflow.step.FailoverAsk;
import dev.troupe.workflow.step.Values;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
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
                results.decode(result, workflow.host().references());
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
            return FailoverAsk.ask(pid, RunMessage.Await::new, timeout).orElseThrow(this::unknown);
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
        return new NoSuchElementException(this + " was never started, or has been deleted");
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
        if (ThreadContext.current().outputs() == null) {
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
