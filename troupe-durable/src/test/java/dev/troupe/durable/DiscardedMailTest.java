package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Backoff;
import dev.troupe.durable.client.EntityPid;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.TypeInspection.MessageKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** A stored message is either handled or discarded, and the operator is told which. */
class DiscardedMailTest extends OnBothStores {
    private List<Long> waiting() {
        return DurableExtension.openOn(system)
                .getFirst()
                .hosts()
                .iterator()
                .next()
                .inspection()
                .mail("a", new MessageKey("", 0), 10_000)
                .stream()
                .map(MessageKey::id)
                .toList();
    }

    private int discard(String entity, List<Long> ids) {
        return EntityPid.untyped(diaries.get(entity)).<Integer>ask(reply -> new ControlMessage.DiscardMail(ids, reply));
    }

    private void tell(List<String> texts) {
        diaries.tellAll(texts.stream()
                .map(text -> Map.entry("a", new Diary.Write(text)))
                .toList());
    }

    @Test
    void mailBehindATurnThatHangsGoesAtOnceAndTheMessageInHandStays() throws InterruptedException {
        var begun = new CountDownLatch(1);
        var goOn = new CountDownLatch(1);
        diary.on("slow", (ctx, _) -> {
            begun.countDown();
            goOn.await();
            ctx.emit(new Diary.Written("slow"));
        });
        tell(List.of("slow", "one", "two", "three"));
        begun.await();
        List<Long> ids = waiting();

        assertThat(discard("another", ids)).isZero();
        assertThat(discard("a", ids.subList(0, 3))).isEqualTo(2);
        assertThat(discard("a", ids.subList(0, 3))).isZero();
        assertThat(waiting()).containsExactly(ids.getFirst(), ids.getLast());
        goOn.countDown();
        assertThat(read("a")).containsExactly("slow", "three");
    }

    @Test
    void aMessageThatWaitsForItsNextAttemptCanGo() {
        type = type.retry(1000, Backoff.exponential(Duration.ofMillis(20), Duration.ofMillis(50)));
        reopen();
        diary.on("poison", (_, _) -> {
            throw new IllegalStateException("poison");
        });
        tell(List.of("poison", "next"));
        List<Long> poison = waiting().subList(0, 1);

        eventually(() -> assertThat(discard("a", poison)).isOne());
        assertThat(read("a")).containsExactly("next");
        assertThat(diaries.deadLetters(0, 1)).isEmpty();
    }

    @Test
    void theCountIsExactWhileTheEntityRacesThroughItsMail() {
        var listed = new CountDownLatch(1);
        diary.on("wait", (_, _) -> listed.await());
        tell(List.of("wait"));
        tell(numbers(3000));
        List<Long> ids = waiting().subList(1, 3001);

        listed.countDown();
        int discarded = discard("a", ids.subList(1500, 3000)) + discard("a", ids.subList(0, 1500));

        assertThat(read("a")).hasSize(3000 - discarded).doesNotHaveDuplicates();
    }
}
