package dev.troupe.durable;

import dev.troupe.Reply;
import dev.troupe.durable.records.StoredName;
import dev.troupe.durable.records.StoredVersion;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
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
import java.util.Arrays;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/** A value of every kind that can be stored. It belongs to the stores in {@code format-1}, so it never changes. */
@StoredVersion(2)
record Specimen(
        Numbers numbers,
        Texts texts,
        Times times,
        Map<Colour, Set<String>> sets,
        Map<String, Optional<Long>> sorted,
        Set<Integer> descending,
        OptionalInt none,
        @StoredName("address") DurablePid<Diary.Msg> pid) {
    enum Colour {
        RED,
        GREEN
    }

    record Numbers(
            boolean flag,
            byte tiny,
            short small,
            char letter,
            List<Long> longs,
            float single,
            List<Double> doubles,
            List<BigInteger> big,
            List<BigDecimal> decimals) {}

    record Texts(List<String> strings, UUID id, URI uri, Currency currency) {}

    record Times(
            Instant instant,
            Duration duration,
            Period period,
            LocalDate date,
            LocalTime time,
            LocalDateTime local,
            OffsetTime offsetTime,
            OffsetDateTime offset,
            ZonedDateTime zoned,
            Year year,
            YearMonth month,
            MonthDay day,
            ZoneId zone,
            ZoneOffset shift) {}

    /** Stores the specimen as an event and as the state, and answers with it. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Keep(Specimen specimen, byte[] bytes, Reply<Specimen> reply) {}

    record Jar(List<Specimen> specimens) {}

    static Specimen of(DurablePid<Diary.Msg> pid) {
        var at = ZonedDateTime.of(2020, 2, 29, 23, 59, 58, 7, ZoneId.of("Europe/Paris"));
        return new Specimen(
                new Numbers(
                        true,
                        (byte) -1,
                        (short) 300,
                        'é',
                        List.of(0L, 24L, 65_536L, Long.MIN_VALUE),
                        0.5f,
                        List.of(-0.0, Double.NaN),
                        List.of(BigInteger.ONE, BigInteger.TWO.pow(64).negate()),
                        List.of(new BigDecimal("-1.50"), new BigDecimal("123456789012345678901234567890E+3"))),
                new Texts(
                        Arrays.asList("", null, "ß😀", "😀".substring(1)),
                        new UUID(1, -2),
                        URI.create("urn:a:b"),
                        Currency.getInstance("EUR")),
                new Times(
                        at.toInstant(),
                        Duration.ofMillis(-1),
                        Period.of(1, 2, 3),
                        at.toLocalDate(),
                        at.toLocalTime(),
                        at.toLocalDateTime(),
                        at.toOffsetDateTime().toOffsetTime(),
                        at.toOffsetDateTime(),
                        at,
                        Year.from(at),
                        YearMonth.from(at),
                        MonthDay.from(at),
                        at.getZone(),
                        at.getOffset()),
                Map.of(Colour.RED, Set.of("a", "b", "c"), Colour.GREEN, Set.of()),
                new TreeMap<>(Map.of("x", Optional.of(1L), "y", Optional.empty())),
                new TreeSet<>(Set.of(1, 2)).descendingSet(),
                OptionalInt.empty(),
                pid);
    }

    /** Returns the type of entity that keeps specimens, and tells an action of each one that it applies. */
    static EntityType<Keep> type(Runnable applied) {
        return EntityType.of("jar", Keep.class, Specimen.class, Jar.class, () -> new DurableActor<>() {
            @Override
            public Jar initial() {
                return new Jar(List.of());
            }

            @Override
            public Jar apply(Jar jar, Specimen specimen) {
                applied.run();
                return new Jar(List.of(specimen));
            }

            @Override
            public void receive(DurableContext<Keep, Specimen, Jar> ctx, Keep keep) {
                if (keep.specimen() != null) {
                    ctx.emit(keep.specimen());
                }
                keep.reply().send(ctx.state().specimens().getFirst());
            }
        });
    }
}
