package dev.troupe;

import static dev.troupe.fixture.Waits.collected;
import static dev.troupe.fixture.Waits.done;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The recent dead letters keep small messages, and no large one, whatever its shape. */
class DeadLetterSizeTest extends WithSystem {
    private static final int LARGE = 100_000;

    private record Box(Object contents) {}

    private static final class Rejected extends RuntimeException {
        @SuppressWarnings("UnusedVariable") // it is there to be kept alive
        final transient Object payload;

        Rejected(String message, Object payload) {
            super(message);
            this.payload = payload;
        }
    }

    private Pid<Object> stopped() {
        Pid<Object> pid = system.spawn(() -> (_, _) -> {});
        done(system.stop(pid));
        return pid;
    }

    static Stream<Supplier<Object>> largeContents() {
        return Stream.of(
                () -> new byte[LARGE],
                () -> new double[LARGE],
                () -> "x".repeat(LARGE),
                () -> ByteBuffer.allocate(LARGE),
                () -> IntStream.range(0, LARGE).boxed().toList(),
                () -> Map.of("key", Optional.of(new Box(new byte[LARGE]))),
                () -> {
                    byte[] captured = new byte[LARGE];
                    return (Supplier<Object>) () -> captured;
                });
    }

    @ParameterizedTest
    @MethodSource("largeContents")
    void aLargeMessageIsLetGo(Supplier<Object> contents) {
        var message = new ArrayList<>(List.of(new Box(contents.get())));
        stopped().tell(message.getFirst());
        assertThat(system.deadLetters().recent().getFirst().message()).isSameAs(message.getFirst());

        collected(List.of(new WeakReference<>(message.removeFirst())));

        assertThat(system.deadLetters().recent().getFirst().message()).isEqualTo(new DeadLetter.Omitted(Box.class));
    }

    @Test
    void aSmallMessageIsKeptWithItsReply() {
        Pid<Object> pid = stopped();
        pid.askAsync(reply -> new Box(List.of("tea", 2L, UUID.randomUUID(), Instant.EPOCH, pid, reply)));

        collected(List.of(new WeakReference<>(new Object())));

        assertThat(system.deadLetters().recent().getFirst().message()).isInstanceOf(Box.class);
    }

    @Test
    void aCauseThatHoldsThePayloadIsReplacedByItsText() {
        var payload = new AtomicReference<>(new byte[LARGE]);
        var reference = new WeakReference<>(payload.get());
        Pid<Step> pid = spawn("strict");
        pid.tell(_ -> {
            throw new Rejected("too long: " + "x".repeat(LARGE), payload.getAndSet(null));
        });
        sync(pid);

        collected(List.of(reference));

        assertThat(system.deadLetters().recent().getFirst().cause().toString())
                .contains("Rejected: too long")
                .hasSizeLessThan(1000);
    }
}
