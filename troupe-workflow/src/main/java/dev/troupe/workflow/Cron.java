package dev.troupe.workflow;

import static java.util.Objects.requireNonNull;

import dev.troupe.core.spi.log.Paths;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.BitSet;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A cron expression in a time zone. It has the five Unix fields: minute, hour, day of month, month and day of week.
 * Immutable.
 *
 * {@snippet :
 * Cron weekdays = Cron.of("30 9 * * mon-fri", ZoneId.of("America/New_York"));
 * Instant next = weekdays.next(Instant.parse("2027-03-12T15:00:00Z"));   // Monday, 13:30 UTC
 * }
 *
 * <p>A time that the clocks jump over comes right after the jump, and a time that they repeat comes once. An expression
 * that matches every hour keeps its pace instead: it comes in both repeated hours, and not for an hour that is left out.
 */
public final class Cron {
    private static final int FIELDS = 5;
    private static final LocalDate LEAP_YEAR = LocalDate.of(2000, 1, 1);

    private final String expression;
    private final ZoneId zone;
    private final BitSet minutes;
    private final BitSet hours;
    private final BitSet daysOfMonth;
    private final BitSet months;
    private final BitSet daysOfWeek;
    private final boolean eitherDay;

    private Cron(String expression, ZoneId zone) {
        this.expression = expression;
        this.zone = zone;
        String[] fields = expand(expression).split(" ", -1);
        if (fields.length != FIELDS) {
            throw new IllegalArgumentException(
                    "it needs 5 fields (minute, hour, day of month, month, day of week), but has "
                            + (expression.isEmpty() ? 0 : fields.length)
                            + (fields.length > FIELDS ? "; there is no field for seconds, a year or a time zone" : ""));
        }
        minutes = CronField.MINUTE.parse(fields[0]);
        hours = CronField.HOUR.parse(fields[1]);
        daysOfMonth = CronField.DAY_OF_MONTH.parse(fields[2]);
        months = CronField.MONTH.parse(fields[3]);
        daysOfWeek = CronField.DAY_OF_WEEK.parse(fields[4]);
        eitherDay = namesDays(fields[2]) && namesDays(fields[4]);
        if (!eitherDay
                && LEAP_YEAR
                        .datesUntil(LEAP_YEAR.plusYears(1))
                        .noneMatch(day -> months.get(day.getMonthValue()) && daysOfMonth.get(day.getDayOfMonth()))) {
            throw new IllegalArgumentException(
                    "in the day of month field, \"" + fields[2] + "\" is in none of its months");
        }
    }

    /**
     * Parses an expression. A field is a list of values, ranges ({@code 1-5}) and {@code *}, each with an optional step
     * ({@code 0-30/10}). Months and days have their English names, in any case, and Sunday is 0 or 7. {@code @hourly}, {@code
     * @daily}, {@code @midnight}, {@code @weekly}, {@code @monthly}, {@code @yearly} and {@code @annually} stand for whole
     * expressions. If neither day field begins with {@code *}, a day need only match one of them.
     *
     * @throws IllegalArgumentException if it is malformed or never matches; the message names the field
     */
    public static Cron of(String expression, ZoneId zone) {
        requireNonNull(zone, "The zone is null");
        String spaced = requireNonNull(expression, "The expression is null")
                .replaceAll("(?U)\\s+", " ")
                .strip();
        try {
            return new Cron(spaced, zone);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Bad cron expression " + Paths.quote(spaced) + ": " + e.getMessage(), e);
        }
    }

    private static String expand(String expression) {
        if (!expression.startsWith("@")) {
            return expression;
        }
        return switch (expression.toLowerCase(Locale.ROOT)) {
            case "@hourly" -> "0 * * * *";
            case "@daily", "@midnight" -> "0 0 * * *";
            case "@weekly" -> "0 0 * * 0";
            case "@monthly" -> "0 0 1 * *";
            case "@yearly", "@annually" -> "0 0 1 1 *";
            default ->
                throw new IllegalArgumentException(
                        "the shorthands are @hourly, @daily, @midnight, @weekly, @monthly, @yearly and @annually");
        };
    }

    private static boolean namesDays(String field) {
        return !field.startsWith("*") && !field.equals("?");
    }

    /** Returns the expression, with one space between its fields. */
    public String expression() {
        return expression;
    }

    /** Returns the time zone. */
    public ZoneId zone() {
        return zone;
    }

    /** Returns the first of its times that is later than this one. */
    public Instant next(Instant after) {
        ZoneRules rules = zone.getRules();
        boolean everyHour = hours.cardinality() == 24;
        Instant from = requireNonNull(after, "The time is null");
        ZoneOffset offset = rules.getOffset(from);
        LocalDateTime earliest = LocalDateTime.ofInstant(from, offset)
                .truncatedTo(ChronoUnit.MINUTES)
                .plusMinutes(1);
        while (true) {
            LocalDateTime match = firstMatch(earliest);
            ZoneOffsetTransition change = rules.nextTransition(from);
            if (change == null || match.isBefore(change.getDateTimeBefore())) {
                if (everyHour || !isRepeat(match, offset)) {
                    return match.toInstant(offset);
                }
                earliest = match.plusMinutes(1);
            } else if (match.isBefore(change.getDateTimeAfter())
                    && !(everyHour && change.getDuration().compareTo(Duration.ofHours(1)) >= 0)) {
                return change.getInstant();
            } else {
                from = change.getInstant();
                offset = change.getOffsetAfter();
                earliest = change.getDateTimeAfter().plusSeconds(59).truncatedTo(ChronoUnit.MINUTES);
            }
        }
    }

    /** Returns whether the clocks show this time for the second time. */
    private boolean isRepeat(LocalDateTime time, ZoneOffset offset) {
        ZoneOffsetTransition change = zone.getRules().getTransition(time);
        return change != null && change.getOffsetAfter().equals(offset);
    }

    private LocalDateTime firstMatch(LocalDateTime earliest) {
        LocalTime from = earliest.toLocalTime();
        for (LocalDate day = earliest.toLocalDate(); ; day = day.plusDays(1), from = LocalTime.MIN) {
            LocalTime time = matches(day) ? firstMatch(from) : null;
            if (time != null) {
                return day.atTime(time);
            }
        }
    }

    private @Nullable LocalTime firstMatch(LocalTime earliest) {
        int minute = minutes.nextSetBit(earliest.getMinute());
        if (hours.get(earliest.getHour()) && minute >= 0) {
            return LocalTime.of(earliest.getHour(), minute);
        }
        int hour = hours.nextSetBit(earliest.getHour() + 1);
        return hour < 0 ? null : LocalTime.of(hour, minutes.nextSetBit(0));
    }

    private boolean matches(LocalDate day) {
        boolean ofMonth = daysOfMonth.get(day.getDayOfMonth());
        boolean ofWeek = daysOfWeek.get(day.getDayOfWeek().getValue());
        return months.get(day.getMonthValue()) && (eitherDay ? ofMonth || ofWeek : ofMonth && ofWeek);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Cron cron && expression.equals(cron.expression) && zone.equals(cron.zone);
    }

    @Override
    public int hashCode() {
        return 31 * expression.hashCode() + zone.hashCode();
    }

    @Override
    public String toString() {
        return expression + " in " + zone;
    }
}
