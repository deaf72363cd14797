package dev.troupe.inspector.action;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DateTimeException;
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
import java.util.Base64;
import java.util.Currency;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The types of a stored record that JSON gives as one number, string or boolean. */
final class JsonScalars {
    private static final int MOST_DIGITS = 1000;
    private static final Map<Class<?>, Function<BigDecimal, @Nullable Object>> NUMBERS = new HashMap<>();
    private static final Map<Class<?>, Function<String, @Nullable Object>> TEXTS = new HashMap<>();

    static {
        number(BigDecimal::byteValueExact, byte.class, Byte.class);
        number(BigDecimal::shortValueExact, short.class, Short.class);
        number(BigDecimal::intValueExact, int.class, Integer.class);
        number(BigDecimal::longValueExact, long.class, Long.class);
        number(exact -> inRange(exact, exact.floatValue()), float.class, Float.class);
        number(exact -> inRange(exact, exact.doubleValue()), double.class, Double.class);
        number(BigDecimal::toBigIntegerExact, BigInteger.class);
        number(exact -> exact, BigDecimal.class);
        number(exact -> OptionalInt.of(exact.intValueExact()), OptionalInt.class);
        number(exact -> OptionalLong.of(exact.longValueExact()), OptionalLong.class);
        number(exact -> OptionalDouble.of(inRange(exact, exact.doubleValue())), OptionalDouble.class);
        TEXTS.put(String.class, text -> text);
        TEXTS.put(char.class, JsonScalars::character);
        TEXTS.put(Character.class, JsonScalars::character);
        TEXTS.put(byte[].class, Base64.getDecoder()::decode);
        TEXTS.put(UUID.class, UUID::fromString);
        TEXTS.put(URI.class, URI::create);
        TEXTS.put(Currency.class, Currency::getInstance);
        TEXTS.put(Instant.class, Instant::parse);
        TEXTS.put(Duration.class, Duration::parse);
        TEXTS.put(Period.class, Period::parse);
        TEXTS.put(LocalDate.class, LocalDate::parse);
        TEXTS.put(LocalTime.class, LocalTime::parse);
        TEXTS.put(LocalDateTime.class, LocalDateTime::parse);
        TEXTS.put(OffsetTime.class, OffsetTime::parse);
        TEXTS.put(OffsetDateTime.class, OffsetDateTime::parse);
        TEXTS.put(ZonedDateTime.class, ZonedDateTime::parse);
        TEXTS.put(Year.class, Year::parse);
        TEXTS.put(YearMonth.class, YearMonth::parse);
        TEXTS.put(MonthDay.class, MonthDay::parse);
        TEXTS.put(ZoneId.class, ZoneId::of);
        TEXTS.put(ZoneOffset.class, ZoneOffset::of);
    }

    private JsonScalars() {}

    /** Returns the value, or null if the JSON does not fit the type. */
    static @Nullable Object read(Object json, Class<?> type) {
        try {
            return switch (json) {
                case Boolean flag when type == boolean.class || type == Boolean.class -> flag;
                case BigDecimal number
                when Math.abs((long) number.scale()) <= MOST_DIGITS ->
                    NUMBERS.getOrDefault(type, _ -> null).apply(number);
                case String text -> TEXTS.getOrDefault(type, _ -> null).apply(text);
                default -> null;
            };
        } catch (ArithmeticException | DateTimeException | IllegalArgumentException _) {
            return null;
        }
    }

    /** Returns the JSON value that an object's key stands for, as such keys are always strings. */
    static Object key(String text, Class<?> type) {
        if (type == Boolean.class && (text.equals("true") || text.equals("false"))) {
            return Boolean.valueOf(text);
        }
        try {
            return NUMBERS.containsKey(type) && text.length() <= MOST_DIGITS ? new BigDecimal(text) : text;
        } catch (NumberFormatException _) {
            return text;
        }
    }

    private static void number(Function<BigDecimal, @Nullable Object> read, Class<?>... types) {
        for (Class<?> type : types) {
            NUMBERS.put(type, read);
        }
    }

    private static <N extends Number> N inRange(BigDecimal exact, N rounded) {
        if (Double.isInfinite(rounded.doubleValue()) || (rounded.doubleValue() == 0 && exact.signum() != 0)) {
            throw new ArithmeticException("out of range");
        }
        return rounded;
    }

    private static @Nullable Object character(String text) {
        return text.length() == 1 ? text.charAt(0) : null;
    }
}
