package dev.troupe.lincheck;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.Props;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.api.Test;

/**
 * G1, G3, G4 and G8 on a whole entity of capacity 2, whose control races its mail. The results of the operations are free;
 * what counts is that the books balance once the queued activations have run. A whole cell has too many
 * steps for model checking to cover in seconds.
 */
public class CellTest {
    private record Message(Step step, AtomicInteger ends, CountedAsk ask, AtomicBoolean seen) {}

    private enum Step {
        ANSWER,
        QUIT
    }

    private final QueueScheduler scheduler = new QueueScheduler();
    private final SystemRuntime systemRuntime =
            SystemRuntime.of(SystemRuntime.create(ActorSystem.builder("lincheck"), _ -> scheduler));
    private final Queue<Message> sent = new ConcurrentLinkedQueue<>();
    private final AtomicInteger inTurn = new AtomicInteger();
    private final AtomicInteger stopsAwaited = new AtomicInteger();
    private volatile boolean overlapped;
    private final Props<Message> props = Props.<Message>of(() -> (ctx, message) -> {
                if (inTurn.incrementAndGet() > 1) {
                    overlapped = true;
                }
                message.seen().set(true);
                message.ends().incrementAndGet();
                if (message.step() == Step.QUIT) {
                    ctx.stop();
                } else {
                    message.ask().answer(1);
                }
                inTurn.decrementAndGet();
            })
            .mailbox(2)
            .passivateAfter(Duration.ofSeconds(1));
    private final Target<Message> entity =
            systemRuntime.entities("e", _ -> props).get("1");

    @Operation
    public void ask() {
        send(Step.ANSWER);
    }

    @Operation
    public void askAndTimeOut() {
        send(Step.ANSWER).abort(AskException.Reason.TIMEOUT, "late", null);
    }

    @Operation
    public void askToQuit() {
        send(Step.QUIT);
    }

    private CountedAsk send(Step step) {
        var ask = new CountedAsk();
        var message = new Message(step, new AtomicInteger(), ask, new AtomicBoolean());
        sent.add(message);
        ask.setRequest(message, null);
        entity.deliver(ask, 0, ThreadContext.current());
        return ask;
    }

    @Operation
    public void stop(boolean afterMail) {
        stopsAwaited.incrementAndGet();
        entity.stop(afterMail, _ -> stopsAwaited.decrementAndGet());
    }

    @Operation
    public void work() {
        scheduler.runTask();
    }

    @Operation
    public void workTwice() {
        scheduler.runTask();
        scheduler.runTask();
    }

    @Operation
    public void passivate() {
        scheduler.ringAlarm();
        scheduler.runTask();
    }

    @Validate
    public void theBooksBalance() {
        while (scheduler.runTask()) {
            // Until no activation is left.
        }
        List<DeadLetter> dead = systemRuntime.mailContext().deadLetters().recent();
        require(!overlapped, "Two turns ran at once");
        require(stopsAwaited.get() == 0, "A stop did not complete once");
        for (Message message : sent) {
            int ends = message.ends().get();
            for (DeadLetter letter : dead) {
                ends += letter.message().equals(message) ? 1 : 0;
            }
            Ask.Failed failed = message.ask().failure();
            require(ends == 1, "A message did not end once");
            require(message.ask().ends.get() == 1, "An ask did not end once");
            require(failed == null || failed.mayHaveRun() || !message.seen().get(), "An ask lied");
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }

    @Test
    void stress() {
        Searches.stress(20, 100)
                .minimizeFailedScenario(false)
                .verifier(EpsilonVerifier.class)
                .check(CellTest.class);
    }
}
