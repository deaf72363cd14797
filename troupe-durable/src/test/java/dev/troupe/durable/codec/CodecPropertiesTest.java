package dev.troupe.durable.codec;

import static dev.troupe.durable.codec.References.NONE;
import static net.jqwik.api.Arbitraries.integers;
import static net.jqwik.api.Arbitraries.longs;
import static net.jqwik.api.Combinators.combine;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;

/** D4, D6 and D8 over generated values. jqwik prints the seed with a failure. */
@PropertyDefaults(edgeCases = EdgeCasesMode.NONE)
class CodecPropertiesTest {
    private static final String SEED = "20270102";
    private static final Codec<Value> CODEC = Codec.forMessages(Value.class);

    sealed interface Value {}

    record Primitives(boolean z, byte b, short s, char c, int i, long l, float f, double d) implements Value {}

    record Text(String text) implements Value {}

    record Numbers(BigInteger whole, BigDecimal decimal, UUID id, Long boxed) implements Value {}

    record Times(
            ZonedDateTime zoned,
            Instant instant,
            OffsetDateTime offset,
            OffsetTime offsetTime,
            LocalDateTime local,
            LocalDate date,
            LocalTime time,
            Year year,
            YearMonth month,
            MonthDay day,
            DayOfWeek weekday,
            ZoneId zone,
            ZoneOffset zoneOffset,
            Duration duration,
            Period period)
            implements Value {
        static Times at(ZonedDateTime t, Duration duration, Period period) {
            return new Times(
                    t,
                    t.toInstant(),
                    t.toOffsetDateTime(),
                    t.toOffsetDateTime().toOffsetTime(),
                    t.toLocalDateTime(),
                    t.toLocalDate(),
                    t.toLocalTime(),
                    Year.from(t),
                    YearMonth.from(t),
                    MonthDay.from(t),
                    t.getDayOfWeek(),
                    t.getZone(),
                    t.getOffset(),
                    duration,
                    period);
        }
    }

    record Price(URI source, Currency currency) implements Value {}

    enum Mark implements Value {
        YES,
        NO
    }

    record Many(List<Value> list, Optional<Value> maybe) implements Value {}

    record Unordered(Set<Value> set, Map<Value, Value> map) implements Value {}

    @Provide
    Arbitrary<Value> values() {
        return Arbitraries.recursive(
                CodecPropertiesTest::leaves,
                inner -> Arbitraries.oneOf(
                        combine(inner.injectNull(0.1).list().ofMaxSize(3), inner.optional(0.5))
                                .as(Many::new),
                        combine(inner.list().ofMaxSize(3), inner.injectNull(0.1))
                                .as((keys, value) -> {
                                    Map<Value, Value> map = new LinkedHashMap<>();
                                    keys.forEach(key -> map.put(key, value));
                                    return new Unordered(new LinkedHashSet<>(keys), map);
                                })),
                0,
                3);
    }

    private static Arbitrary<Value> leaves() {
        Arbitrary<Character> units = Arbitraries.oneOf(
                        integers().between(0, 0xff),
                        integers().between(0, 0xffff),
                        integers().between(0xdbfe, 0xdc01))
                .map(unit -> (char) (int) unit);
        Arbitrary<BigInteger> wholes = Arbitraries.bytes()
                .array(byte[].class)
                .ofMinSize(1)
                .ofMaxSize(20)
                .map(BigInteger::new);
        Arbitrary<ZonedDateTime> times = combine(
                        longs().between(-30_000_000_000_000_000L, 30_000_000_000_000_000L),
                        integers().between(0, 999_999_999),
                        Arbitraries.of(new TreeSet<>(ZoneId.getAvailableZoneIds())))
                .as((seconds, nanos, zone) ->
                        Instant.ofEpochSecond(seconds, nanos).atZone(ZoneId.of(zone)));
        return Arbitraries.oneOf(
                combine(integers(), longs())
                        .as((i, l) -> new Primitives(
                                i < 0,
                                i.byteValue(),
                                i.shortValue(),
                                (char) (int) i,
                                i,
                                l,
                                Float.intBitsToFloat(i),
                                Double.longBitsToDouble(l))),
                units.array(char[].class)
                        .ofMaxSize(30)
                        .map(String::new)
                        .injectNull(0.1)
                        .map(Text::new),
                combine(wholes, integers(), longs())
                        .as((whole, scale, l) -> new Numbers(
                                whole,
                                new BigDecimal(whole, scale),
                                new UUID(l, whole.longValue()),
                                scale < 0 ? null : l)),
                combine(times, longs(), integers())
                        .as((time, l, i) -> Times.at(time, Duration.ofNanos(l), Period.of(i, -i, i / 2))),
                Arbitraries.just(new Price(URI.create("urn:a%20b"), Currency.getInstance("JPY"))),
                Arbitraries.of(Mark.class));
    }

    /** Returns an equal value whose sets and maps iterate in another order. */
    private static Value shuffled(Value value, Random random) {
        if (value instanceof Many(var list, var maybe)) {
            return new Many(list.stream().map(v -> shuffled(v, random)).toList(), maybe.map(v -> shuffled(v, random)));
        }
        if (!(value instanceof Unordered(var set, var map))) {
            return value;
        }
        List<Value> keys =
                new ArrayList<>(set.stream().map(v -> shuffled(v, random)).toList());
        Collections.shuffle(keys, random);
        Map<Value, Value> entries = new LinkedHashMap<>();
        keys.forEach(key -> entries.put(key, shuffled(map.get(key), random)));
        return new Unordered(new LinkedHashSet<>(keys), entries);
    }

    @Property(seed = SEED, tries = 1000)
    void everyValueComesBackEqual(@ForAll("values") Value value) {
        assertThat(CODEC.decode(CODEC.encode(value, NONE), NONE)).isEqualTo(value);
    }

    @Property(seed = SEED, tries = 500)
    void digestsAreEqualExactlyWhenValuesAre(@ForAll("values") Value a, @ForAll("values") Value b, @ForAll long seed) {
        assertThat(CODEC.digest(shuffled(a, new Random(seed)))).isEqualTo(CODEC.digest(a));
        assertThat(Arrays.equals(CODEC.digest(a), CODEC.digest(b))).isEqualTo(a.equals(b));
    }

    /** Digests are stored, so this one must hold in every JVM and in every later version. */
    @Example
    void aDigestNeverChanges() {
        var value = new Unordered(Set.of(Mark.YES, Mark.NO), Map.of(new Text("b"), Mark.NO, new Text("a"), Mark.YES));
        assertThat(HexFormat.of().formatHex(CODEC.digest(value)))
                .isEqualTo("c8c8b5a93e3578453d63f8ea76157d84" + "00994309e9b25065ac88");
        assertThat(CODEC.matches(HexFormat.of().parseHex("c8c8b5a93e3578453d63f8ea76157d84"), value))
                .isTrue();
    }

    @Property(seed = SEED, tries = 300)
    void aTruncatedValueNeverDecodes(@ForAll("values") Value value, @ForAll long seed) {
        byte[] bytes = CODEC.encode(value, NONE);
        new Random(seed).ints(10, 1, bytes.length).forEach(length -> {
            // The rest is still in the array, so a reader that ran past its range would succeed.
            assertThatThrownBy(() -> CODEC.decode(bytes, 0, length, NONE)).isInstanceOf(CodecException.class);
            assertThatThrownBy(() -> CODEC.decodeAll(Arrays.copyOf(bytes, length), NONE))
                    .isInstanceOf(CodecException.class);
        });
    }

    @Property(seed = SEED, tries = 500)
    void corruptedBytesFailClearlyOrAreAnotherWholeValue(@ForAll("values") Value value, @ForAll long seed) {
        var random = new Random(seed);
        byte[] original = CODEC.encode(value, NONE);
        for (int round = 0; round < 20; round++) {
            byte[] bytes = original.clone();
            random.ints(1 + random.nextInt(3), 0, bytes.length).forEach(i -> bytes[i] = (byte) random.nextInt());
            Value other;
            try {
                other = CODEC.decode(bytes, NONE);
            } catch (CodecException e) {
                assertThat(e.getMessage())
                        .startsWith("Cannot decode Value: ")
                        .hasLineCount(1)
                        .hasSizeLessThan(600);
                continue;
            }
            assertThat(CODEC.decode(CODEC.encode(other, NONE), NONE)).isEqualTo(other);
        }
    }
}
