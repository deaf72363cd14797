package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.NEVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.testkit.Actors.Ping;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** G1: the test kit catches a message that changes after it was sent. */
class MutationTest {
    private record Order(String id, Object part) {}

    static class Line {
        int quantity;
        transient int cache;
        Object next;
    }

    private static final class GiftLine extends Line {}

    private static <T> Arguments change(String where, T part, Consumer<T> change) {
        return Arguments.argumentSet(where, where, part, (Runnable) () -> change.accept(part));
    }

    @SuppressWarnings("JavaUtilDate") // as an example of a mutable JDK value
    static Stream<Arguments> changes() {
        return Stream.of(
                change("message.part (java.util.ArrayList)", new ArrayList<>(List.of(1)), list -> list.add(2)),
                change("message.part (java.util.HashMap)", new HashMap<>(Map.of("a", 1)), map -> map.put("a", 2)),
                change("message.part (byte[])", new byte[8], bytes -> bytes[7]++),
                change("message.part (java.lang.String[])", new String[1], strings -> strings[0] = "a"),
                change("message.part (java.lang.StringBuilder)", new StringBuilder(), text -> text.append('a')),
                change("message.part (java.util.Date)", new Date(0), date -> date.setTime(1)),
                change("MutationTest$GiftLine)", new GiftLine(), line -> line.quantity++),
                change(
                        "message.part[][].part (",
                        List.of(Optional.of(new Order("inner", new Line()))),
                        list -> ((Line) list.getFirst().orElseThrow().part()).quantity++));
    }

    @ParameterizedTest
    @MethodSource("changes")
    void aChangeIsFoundEvenAfterTheMessageWasHandled(String where, Object part, Runnable change) {
        var kit = TestKit.create();
        Probe<Order> probe = kit.probe("shop");
        probe.pid().tell(new Order("1", part));
        probe.next();

        change.run();

        assertThatThrownBy(kit::close).hasMessageContainingAll("MutationTest$Order changed", "/user/shop", where);
    }

    @Test
    void aChangeByTheReceiverIsFound() {
        var kit = TestKit.create();
        kit.system().<List<String>>spawn(() -> (_, list) -> list.clear()).tell(new ArrayList<>(List.of("a")));

        assertThatThrownBy(kit::close).hasMessageContaining("in message (java.util.ArrayList)");
    }

    @Test
    void anAnswerThatIsTheActorsOwnStateIsFound() {
        var kit = TestKit.create();
        var items = new ArrayList<String>();
        Pid<Reply<List<String>>> cart = kit.system().spawn("cart", () -> (_, reply) -> {
            items.add("tea");
            reply.send(items);
        });
        cart.<List<String>>ask(reply -> reply);
        cart.<List<String>>ask(reply -> reply);

        assertThatThrownBy(kit::close)
                .hasMessageContaining("ArrayList changed after it was sent as an answer by /user/cart");
    }

    @Test
    void aBufferThatIsReusedIsFoundThoughItEndsAsItBegan() {
        var kit = TestKit.create();
        Pid<int[]> pid = kit.<int[]>probe().pid();
        int[] buffer = {0};
        pid.tell(buffer);
        buffer[0] = 1;
        pid.tell(buffer);
        buffer[0] = 0;

        assertThatThrownBy(kit::close).hasMessageContaining("int[]");
    }

    @Test
    void aChangeInAnOldMessageIsFoundBeforeItIsForgotten() {
        var kit = TestKit.create();
        Pid<int[]> pid = kit.system().spawn(() -> (_, _) -> {});
        int[] first = {0};
        pid.tell(first);
        first[0] = 1;
        IntStream.range(0, 11_000).forEach(n -> pid.tell(new int[] {n}));

        assertThatThrownBy(kit::close).hasMessageContaining("int[]");
    }

    @Test
    void whatIsMadeToBeSharedOrOnlyCachesMayChange() {
        var kit = TestKit.create();
        kit.allowChangesIn(BitSet.class);
        var counter = new AtomicInteger();
        var future = new CompletableFuture<String>();
        var allowed = new BitSet();
        var circular = new Line();
        circular.next = circular;
        Probe<Order> probe = kit.probe();
        var parts = List.of(counter, future, allowed, circular, probe, kit, Instant.EPOCH, Map.of("a", Set.of(1)));
        var answer = probe.pid().<String>askAsync(reply -> new Order("1", List.of(parts, new Ping(reply))), NEVER);
        probe.next();

        counter.incrementAndGet();
        future.complete("done");
        allowed.set(1);
        circular.cache++;
        answer.cancel(false);
        probe.pid().tell(new Order("2", "more mail in the probe"));

        assertThat(catchThrowable(kit::close)).isNull();
    }
}
