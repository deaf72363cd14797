package dev.troupe.durable.codec;

import static dev.troupe.durable.codec.References.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.records.StoredName;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** D8: whatever registers comes back equal. */
class RoundTripTest {
    private sealed interface Event {}

    private sealed interface Money extends Event {}

    private sealed interface Audited extends Event {}

    private record Deposited(long cents, String note) implements Money, Audited {}

    private record Closed() implements Audited {}

    private enum Signal implements Event {
        PLAIN,
        WITH_BODY {}
    }

    private static <T> void assertComesBack(Class<T> type, T value) {
        Codec<T> codec = Codec.forMessages(type);
        assertThat(codec.decode(codec.encode(value, NONE), NONE)).isEqualTo(value);
    }

    @Test
    void theEncodingIsTheDocumentedOne() {
        Codec<Event> codec = Codec.forMessages(Event.class);
        // {"Deposited": {"cents": 500, "note": "hi"}}
        assertThat(HexFormat.of().formatHex(codec.encode(new Deposited(500, "hi"), NONE)))
                .isEqualTo("a1694465706f7369746564bf6563656e74731901f4646e6f7465626869ff");
        // {"Signal": "PLAIN"}
        assertThat(HexFormat.of().formatHex(codec.encode(Signal.PLAIN, NONE)))
                .isEqualTo("a1665369676e616c65504c41494e");
    }

    @Test
    void everyMemberOfASealedFamilyComesBackAndHasItsName() {
        Codec<Event> codec = Codec.forMessages(Event.class);
        List<Event> events = List.of(new Deposited(1, null), new Closed(), Signal.PLAIN, Signal.WITH_BODY);
        events.forEach(event -> assertComesBack(Event.class, event));
        assertThat(events.stream().map(codec::nameOf)).containsExactly("Deposited", "Closed", "Signal", "Signal");
        assertThat(codec.name()).isEqualTo("Event");
    }

    @Test
    void theCodecsOfARecordAndOfItsParentReadEachOther() {
        var event = new Deposited(7, "x");
        assertThat(Codec.forMessages(Deposited.class).encode(event, NONE))
                .isEqualTo(Codec.forMessages(Event.class).encode(event, NONE));
    }

    @Test
    void plainValuesWorkAtTheTop() {
        assertComesBack(String.class, "text");
        assertComesBack(String.class, null);
        assertComesBack(Long.class, Long.MIN_VALUE);
        assertComesBack(int.class, 3);
        assertComesBack(Void.class, null);
        assertComesBack(byte[].class, new byte[] {1, 2});
        assertComesBack(DayOfWeek.class, DayOfWeek.MONDAY);
    }

    @Test
    void joinedValuesAreReadInOrderAndARangeIsReadAlone() {
        Codec<Event> codec = Codec.forMessages(Event.class);
        List<Event> events = List.of(new Closed(), new Deposited(2, "b"), Signal.PLAIN);
        var joined = new ByteArrayOutputStream();
        events.forEach(event -> joined.writeBytes(codec.encode(event, NONE)));
        assertThat(codec.decodeAll(joined.toByteArray(), NONE)).isEqualTo(events);
        assertThat(codec.decodeAll(new byte[0], NONE)).isEmpty();
        int offset = codec.encode(events.get(0), NONE).length;
        int length = codec.encode(events.get(1), NONE).length;
        assertThat(codec.decode(joined.toByteArray(), offset, length, NONE)).isEqualTo(events.get(1));
    }

    sealed interface Either<L, R> {}

    record Left<A, B>(A value) implements Either<A, B> {}

    record Right<B, A>(B value) implements Either<A, B> {}

    record Tree<T>(T value, List<Tree<T>> children) {}

    private record Bounded<T extends Event>(T event) {}

    private record Generic(
            List<Either<String, Long>> results, Tree<Short> tree, Bounded<?> bounded, List<? extends Money> money) {}

    @Test
    void genericAndRecursiveRecordsKeepTheirArguments() {
        var tree = new Tree<>((short) 1, List.of(new Tree<>((short) 2, List.of())));
        assertComesBack(
                Generic.class,
                new Generic(
                        List.of(new Left<>("no"), new Right<>(1L)),
                        tree,
                        new Bounded<>(new Closed()),
                        List.of(new Deposited(1, ""))));
    }

    private record Holders(
            Optional<Optional<String>> nested,
            OptionalInt count,
            OptionalLong total,
            OptionalDouble mean,
            EnumSet<Signal> signals,
            EnumMap<Signal, List<String>> bySignal,
            NavigableSet<String> sorted,
            SortedMap<Long, Set<Event>> byTime) {}

    @Test
    @SuppressWarnings("NullOptional") // a mistake, but one that must come back equal
    void nullEmptyAndPresentStayApart() {
        assertComesBack(Holders.class, new Holders(null, null, null, null, null, null, null, null));
        assertComesBack(
                Holders.class,
                new Holders(
                        Optional.empty(),
                        OptionalInt.empty(),
                        OptionalLong.empty(),
                        OptionalDouble.empty(),
                        EnumSet.noneOf(Signal.class),
                        new EnumMap<>(Signal.class),
                        new TreeSet<>(),
                        new TreeMap<>()));
        assertComesBack(
                Holders.class,
                new Holders(
                        Optional.of(Optional.empty()),
                        OptionalInt.of(0),
                        OptionalLong.of(1),
                        OptionalDouble.of(-0.0),
                        EnumSet.allOf(Signal.class),
                        new EnumMap<>(Map.of(Signal.WITH_BODY, Arrays.asList("a", null))),
                        new TreeSet<>(Set.of("b", "a")),
                        new TreeMap<>(Map.of(1L, Set.of(new Closed())))));
    }

    record Cart(List<String> items, Map<String, Integer> counts) {}

    @Test
    void collectionsComeBackMutableAndInOrder() {
        Codec<Cart> codec = Codec.forMessages(Cart.class);
        var counts = new LinkedHashMap<>(new TreeMap<>(Map.of("a", 1, "b", 2, "c", 3)).reversed());
        Cart cart = codec.decode(codec.encode(new Cart(List.of("a"), counts), NONE), NONE);
        cart.items().add("b");
        cart.counts().put("z", 0);
        assertThat(cart.items()).containsExactly("a", "b");
        assertThat(cart.counts().keySet()).containsExactly("c", "b", "a", "z");
    }

    @Test
    void d8_aSortedCollectionStaysSortedWhateverItsFieldDeclares() {
        record Shelves(Map<String, Integer> up, Set<String> down, Set<Signal> signals, SortedSet<String> declared) {}
        Codec<Shelves> codec = Codec.forMessages(Shelves.class);
        var down = new TreeSet<>(Set.of("b")).descendingSet();
        var shelves = new Shelves(new TreeMap<>(Map.of("b", 1)), down, EnumSet.of(Signal.WITH_BODY), down);
        Shelves back = codec.decode(codec.encode(shelves, NONE), NONE);
        assertThat(codec.digest(back))
                .isEqualTo(codec.digest(new Shelves(Map.of("b", 1), Set.of("b"), Set.of(Signal.WITH_BODY), down)));

        back.up().put("a", 0);
        back.down().add("c");
        back.signals().add(Signal.PLAIN);
        back.declared().add("c");
        assertThat(back.up().keySet()).containsExactly("a", "b");
        assertThat(back.down()).containsExactly("c", "b");
        assertThat(back.signals()).containsExactly(Signal.values());
        assertThat(back.declared()).containsExactly("c", "b");
    }

    @Test
    void d8_anEmptyEnumSetOrEnumMapCanStillBeCopied() {
        record Flags(Set<Signal> raised, Map<Signal, Integer> counts) {
            Flags { // both throw for an empty collection of any other class
                raised = EnumSet.copyOf(raised);
                counts = new EnumMap<>(counts);
            }
        }
        assertComesBack(Flags.class, new Flags(EnumSet.noneOf(Signal.class), new EnumMap<>(Signal.class)));
    }

    @Test
    void longAndNonAsciiNamesComeBack() {
        @StoredName("注文が確定されました、ありがとう")
        record Wordy(
                int aFieldWhoseNameTakesMoreThanOneLengthByte,
                @StoredName("größe") int size,
                int exactlyTwentyThreeChars) {}
        assertComesBack(Wordy.class, new Wordy(1, 2, 3));
    }

    record Card(String number) {
        @Override
        public String number() {
            return "****";
        }
    }

    @Test
    void anOverriddenAccessorDoesNotChangeWhatIsStored() {
        assertComesBack(Card.class, new Card("4111"));
    }

    @Test
    void extremeValuesComeBack() {
        List.of(Instant.MIN, Instant.MAX).forEach(v -> assertComesBack(Instant.class, v));
        List.of(LocalDate.MIN, LocalDate.MAX).forEach(v -> assertComesBack(LocalDate.class, v));
        List.of(OffsetDateTime.MIN, OffsetDateTime.MAX).forEach(v -> assertComesBack(OffsetDateTime.class, v));
        assertComesBack(ZonedDateTime.class, LocalDateTime.MAX.atZone(ZoneOffset.MIN));
        assertComesBack(ZonedDateTime.class, LocalDateTime.MIN.atZone(ZoneId.of("Asia/Tokyo")));
        assertComesBack(LocalTime.class, LocalTime.MAX);
        assertComesBack(Year.class, Year.of(Year.MIN_VALUE));
        assertComesBack(YearMonth.class, YearMonth.of(10_000, 1));
        assertComesBack(Duration.class, Duration.ofSeconds(Long.MIN_VALUE));
        assertComesBack(BigInteger.class, BigInteger.TWO.pow(100_000).negate());
        for (int scale : new int[] {Integer.MIN_VALUE, -1, 0, 2, Integer.MAX_VALUE}) {
            assertComesBack(BigDecimal.class, BigDecimal.valueOf(-100, scale));
        }
    }

    @Test
    void bothReadingsOfAnAmbiguousHourComeBackInEveryZone() {
        Codec<ZonedDateTime> codec = Codec.forMessages(ZonedDateTime.class);
        var zones = new ArrayList<>(ZoneId.getAvailableZoneIds());
        zones.addAll(List.of("Z", "+05:30:15", "UTC+01:00", "GMT-03:00", "UT"));
        for (String zone : zones) {
            ZonedDateTime early = LocalDateTime.of(2024, 10, 27, 2, 30).atZone(ZoneId.of(zone));
            for (ZonedDateTime time : List.of(early, early.withLaterOffsetAtOverlap())) {
                assertThat(codec.decode(codec.encode(time, NONE), NONE)).hasToString(time.toString());
            }
        }
    }

    @Test
    void longTextComesBackWhateverItHolds() {
        for (String piece : List.of("a", "é", "漢", "😀", "\0", "a\uD83D", "\uDE00")) {
            assertComesBack(String.class, "x" + piece.repeat(200_000));
        }
    }

    @Test
    void threadsThatShareACodecDoNotMixTheirValues() {
        Codec<Event> codec = Codec.forMessages(Event.class);
        assertThat(IntStream.range(0, 64)
                        .mapToObj(thread -> {
                            var task = new FutureTask<>(() -> IntStream.range(0, 500)
                                    .mapToObj(i -> new Deposited(i, "thread " + thread))
                                    .allMatch(event -> event.equals(codec.decode(codec.encode(event, NONE), NONE))));
                            Thread.ofPlatform().start(task);
                            return task;
                        })
                        .toList())
                .allSatisfy(task -> assertThat(task.get()).isTrue());
    }
}
