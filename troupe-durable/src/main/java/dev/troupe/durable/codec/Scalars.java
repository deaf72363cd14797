package dev.troupe.durable.codec;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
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
import java.util.Currency;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser.NumberType;
import tools.jackson.core.JsonToken;

/** The JDK's types that hold no other value. */
final class Scalars {
    private static final String UTF16 = "@utf16";
    private static final int DECIMAL_FRACTION = 4;
    private static final int MAX_NANOS = 999_999_999;
    private static final Map<Class<?>, Shape> SHAPES = new HashMap<>(); // written only by the static initializer

    static {
        add(Void.class, (out, _) -> out.nothing(), Scalars::readVoid);
        add(Boolean.class, Output::bool, Scalars::readBoolean);
        add(Character.class, (out, v) -> out.integer(v), in -> (char) in.integer(0, Character.MAX_VALUE));
        add(Float.class, (out, v) -> out.fraction(v), Scalars::readFloat);
        add(Double.class, (out, v) -> out.fraction(v), Scalars::readDouble);
        primitive(boolean.class);
        primitive(char.class);
        primitive(float.class);
        primitive(double.class);
        whole(Byte.class, byte.class, Byte.SIZE, n -> (byte) n);
        whole(Short.class, short.class, Short.SIZE, n -> (short) n);
        whole(Integer.class, int.class, Integer.SIZE, n -> (int) n);
        whole(Long.class, long.class, Long.SIZE, n -> n);

        SHAPES.put(String.class, new Text());
        add(byte[].class, Output::bytes, Input::bytes);
        add(BigInteger.class, Output::integer, Scalars::readBigInteger);
        add(BigDecimal.class, Scalars::writeBigDecimal, Scalars::readBigDecimal);
        add(UUID.class, Scalars::writeUuid, Scalars::readUuid);
        text(URI.class, URI::create);
        text(Currency.class, Currency::getInstance);

        pair(Instant.class, Instant::getEpochSecond, Instant::getNano, Instant::ofEpochSecond);
        pair(Duration.class, Duration::getSeconds, Duration::getNano, Duration::ofSeconds);
        // YearMonth cannot parse what it prints after the year 9999.
        pair(
                YearMonth.class,
                YearMonth::getYear,
                YearMonth::getMonthValue,
                (y, m) -> YearMonth.of(Math.toIntExact(y), m));
        add(
                Year.class,
                (out, v) -> out.integer(v.getValue()),
                in -> Year.of((int) in.integer(Year.MIN_VALUE, Year.MAX_VALUE)));
        text(LocalDate.class, LocalDate::parse);
        text(LocalTime.class, LocalTime::parse);
        text(LocalDateTime.class, LocalDateTime::parse);
        text(OffsetTime.class, OffsetTime::parse);
        text(OffsetDateTime.class, OffsetDateTime::parse);
        text(ZonedDateTime.class, ZonedDateTime::parse);
        text(MonthDay.class, MonthDay::parse);
        text(Period.class, Period::parse);
        text(ZoneId.class, ZoneId::of);
        text(ZoneOffset.class, ZoneOffset::of);
    }

    private Scalars() {}

    static @Nullable Shape of(Class<?> type) {
        return SHAPES.get(type);
    }

    private record Scalar<V>(
            Class<V> type,
            BiConsumer<Output, V> writer,
            Function<Input, V> reader,
            @Nullable V absent) implements Shape {
        @Override
        public void write(Output out, Object value) {
            writer.accept(out, type.cast(value));
        }

        @Override
        public Object read(Input in) {
            return reader.apply(in);
        }

        @Override
        public boolean primitive() {
            return absent != null;
        }

        Scalar<V> withZero(Object zero) {
            return new Scalar<>(type, writer, reader, type.cast(zero));
        }
    }

    /** A string. */
    record Text() implements Shape {
        @Override
        public void write(Output out, Object value) {
            writeString(out, (String) value);
        }

        @Override
        public Object read(Input in) {
            return readString(in);
        }
    }

    /** A signed integer of up to 64 bits, primitive or boxed. */
    record Whole(Class<? extends Number> box, long max, LongFunction<Object> make, boolean primitive) implements Shape {
        @Override
        public void write(Output out, Object value) {
            out.integer(box.cast(value).longValue());
        }

        @Override
        public Object read(Input in) {
            return make.apply(in.integer(~max, max));
        }

        @Override
        public @Nullable Object absent() {
            return primitive ? make.apply(0) : null;
        }
    }

    private interface PairReader<V> {
        V of(long first, int second);
    }

    private static <V> void add(Class<V> type, BiConsumer<Output, V> writer, Function<Input, V> reader) {
        SHAPES.put(type, new Scalar<>(type, writer, reader, null));
    }

    private static void primitive(Class<?> type) {
        Object zero = Array.get(Array.newInstance(type, 1), 0);
        if (SHAPES.get(zero.getClass()) instanceof Scalar<?> boxed) {
            SHAPES.put(type, boxed.withZero(zero));
        }
    }

    private static void whole(Class<? extends Number> box, Class<?> primitive, int bits, LongFunction<Object> make) {
        long max = Long.MAX_VALUE >> (Long.SIZE - bits);
        SHAPES.put(box, new Whole(box, max, make, false));
        SHAPES.put(primitive, new Whole(box, max, make, true));
    }

    private static <V> void text(Class<V> type, Function<String, V> parse) {
        add(type, (out, v) -> writeString(out, v.toString()), in -> parse.apply(readString(in)));
    }

    private static <V> void pair(Class<V> type, ToLongFunction<V> first, ToIntFunction<V> second, PairReader<V> make) {
        BiConsumer<Output, V> writer = (out, v) -> {
            out.pair();
            out.integer(first.applyAsLong(v));
            out.integer(second.applyAsInt(v));
        };
        add(type, writer, in -> {
            in.expect(JsonToken.START_ARRAY);
            V value = make.of(in.nextInteger(Long.MIN_VALUE, Long.MAX_VALUE), (int) in.nextInteger(0, MAX_NANOS));
            in.expectNext(JsonToken.END_ARRAY);
            return value;
        });
    }

    private static Void readVoid(Input in) {
        throw new CodecException("expected null, the only value of Void");
    }

    private static Boolean readBoolean(Input in) {
        if (in.cbor().currentToken() == JsonToken.VALUE_FALSE) {
            return false;
        }
        in.expect(JsonToken.VALUE_TRUE);
        return true;
    }

    private static Double readDouble(Input in) {
        in.expect(JsonToken.VALUE_NUMBER_FLOAT);
        if (in.cbor().getNumberType() == NumberType.BIG_DECIMAL) {
            throw new CodecException("a stored BigDecimal would lose digits");
        }
        return in.cbor().getDoubleValue();
    }

    private static Float readFloat(Input in) {
        double wide = readDouble(in);
        if (Double.compare((float) wide, wide) != 0) {
            throw new CodecException("a stored double would lose digits");
        }
        return (float) wide;
    }

    private static BigInteger readBigInteger(Input in) {
        in.expect(JsonToken.VALUE_NUMBER_INT);
        return in.cbor().getBigIntegerValue();
    }

    private static void writeBigDecimal(Output out, BigDecimal value) {
        BigInteger unscaled = value.unscaledValue();
        out.tag(DECIMAL_FRACTION);
        out.pair();
        out.integer(-(long) value.scale());
        if (unscaled.bitLength() < Long.SIZE) {
            out.integer(unscaled.longValue());
        } else {
            out.integer(unscaled);
        }
    }

    private static BigDecimal readBigDecimal(Input in) {
        if (in.cbor().currentToken() == JsonToken.VALUE_NUMBER_INT) {
            return new BigDecimal(readBigInteger(in));
        }
        in.expect(JsonToken.VALUE_NUMBER_FLOAT);
        if (in.cbor().getNumberType() != NumberType.BIG_DECIMAL) {
            throw new CodecException("a stored float or double has no decimal scale");
        }
        return in.cbor().getDecimalValue();
    }

    private static void writeUuid(Output out, UUID id) {
        ByteBuffer bytes = ByteBuffer.allocate(16).putLong(id.getMostSignificantBits());
        out.bytes(bytes.putLong(id.getLeastSignificantBits()).array());
    }

    private static UUID readUuid(Input in) {
        ByteBuffer bytes = ByteBuffer.wrap(in.bytes());
        if (bytes.remaining() != 16) {
            throw new CodecException("a UUID has 16 bytes, not " + bytes.remaining());
        }
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    /** UTF-8 cannot hold half of a surrogate pair, which a cut at an arbitrary index leaves behind. */
    static void writeString(Output out, String text) {
        if (out.shortAscii(text)) {
            return;
        }
        out.checkFits(text.length());
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        if (new String(utf8, StandardCharsets.UTF_8).equals(text)) { // vectorized, so quicker than a look at each char
            out.text(utf8);
        } else {
            ByteBuffer units = ByteBuffer.allocate(2 * text.length());
            units.asCharBuffer().put(text);
            out.named(UTF16);
            out.bytes(units.array());
        }
    }

    private static String readString(Input in) {
        if (in.cbor().currentToken() != JsonToken.START_OBJECT) {
            return in.text();
        }
        in.expect(JsonToken.START_OBJECT);
        if (!UTF16.equals(in.cbor().nextName())) {
            throw new CodecException("expected text but found a record or an enum");
        }
        in.cbor().nextToken();
        byte[] units = in.bytes();
        if (units.length % 2 != 0) {
            throw new CodecException("UTF-16 text has an odd number of bytes");
        }
        in.expectNext(JsonToken.END_OBJECT);
        return ByteBuffer.wrap(units).asCharBuffer().toString();
    }
}
