package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The times of cron expressions (W6). */
class CronTest {
    private static final Instant NEW_YEAR = Instant.parse("2027-01-01T00:00:00Z");
    private static final Instant NEXT_YEAR = Instant.parse("2028-01-01T00:00:00Z");

    /** The clocks of 2027, written out so that the expected times owe nothing to the JDK's zone rules. */
    enum Place {
        NEW_YORK("America/New_York", "-05:00", "2027-03-14T07:00:00Z", "-04:00", "2027-11-07T06:00:00Z"),
        SANTIAGO("America/Santiago", "-03:00", "2027-04-04T03:00:00Z", "-04:00", "2027-09-05T04:00:00Z"),
        LORD_HOWE("Australia/Lord_Howe", "+11:00", "2027-04-03T15:00:00Z", "+10:30", "2027-10-02T15:30:00Z");

        private final ZoneId zone;
        private final ZoneOffset inJanuary;
        private final Instant first;
        private final ZoneOffset inJuly;
        private final Instant second;

        Place(String zone, String inJanuary, String first, String inJuly, String second) {
            this.zone = ZoneId.of(zone);
            this.inJanuary = ZoneOffset.of(inJanuary);
            this.first = Instant.parse(first);
            this.inJuly = ZoneOffset.of(inJuly);
            this.second = Instant.parse(second);
        }

        LocalDateTime shows(Instant time) {
            return LocalDateTime.ofInstant(time, time.isBefore(first) || !time.isBefore(second) ? inJanuary : inJuly);
        }

        /** Watches the wall clock all year, a quarter of an hour at a time. */
        List<Instant> watch(boolean everyHour, Predicate<LocalDateTime> matches) {
            var times = new ArrayList<Instant>();
            LocalDateTime highest = shows(NEW_YEAR);
            for (Instant time = NEW_YEAR.plusSeconds(900); time.isBefore(NEXT_YEAR); time = time.plusSeconds(900)) {
                LocalDateTime shown = shows(time);
                List<LocalDateTime> firstReached = Stream.iterate(
                                highest.plusMinutes(15), each -> !each.isAfter(shown), each -> each.plusMinutes(15))
                        .toList();
                boolean byWholeHour = firstReached.isEmpty() || firstReached.size() > 4;
                if ((everyHour && byWholeHour)
                        ? matches.test(shown)
                        : firstReached.stream().anyMatch(matches)) {
                    times.add(time);
                }
                highest = firstReached.isEmpty() ? highest : shown;
            }
            return times;
        }
    }

    private static List<Instant> year(String expression, ZoneId zone) {
        Cron cron = Cron.of(expression, zone);
        return Stream.iterate(cron.next(NEW_YEAR), NEXT_YEAR::isAfter, cron::next)
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void w6AYearOfTimesAgreesWithWatchingTheWallClock(Place place) {
        for (int minute : List.of(0, 15, 30, 45)) {
            assertThat(year(minute + " * * * *", place.zone))
                    .isEqualTo(place.watch(true, time -> time.getMinute() == minute));
            for (int hour : List.of(23, 0, 1, 2, 3)) {
                assertThat(year(minute + " " + hour + " * * *", place.zone))
                        .as("%d:%d", hour, minute)
                        .isEqualTo(place.watch(false, time -> time.getMinute() == minute && time.getHour() == hour))
                        .hasSizeBetween(364, 365);
            }
        }
        Map<String, Predicate<LocalDateTime>> others = Map.of(
                "*/15 0-2 * * *", time -> time.getHour() <= 2,
                "0 */2 * * *", time -> time.getMinute() == 0 && time.getHour() % 2 == 0,
                "@weekly",
                        time -> time.getDayOfWeek().getValue() == 7
                                && time.toLocalTime().toSecondOfDay() == 0);
        others.forEach((expression, matches) ->
                assertThat(year(expression, place.zone)).as(expression).isEqualTo(place.watch(false, matches)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            30 2 * * *  | America/New_York    | 2027-03-13T07:30:00Z | 2027-03-14T07:00:00Z | 2027-03-15T06:30:00Z
            30 1 * * *  | America/New_York    | 2027-11-07T00:00:00Z | 2027-11-07T05:30:00Z | 2027-11-08T06:30:00Z
            30 1 * * *  | America/New_York    | 2027-11-07T06:10:00Z | 2027-11-08T06:30:00Z | 2027-11-09T06:30:00Z
            30 * * * *  | America/New_York    | 2027-11-07T05:00:00Z | 2027-11-07T05:30:00Z | 2027-11-07T06:30:00Z
            30 * * * *  | America/New_York    | 2027-03-14T06:00:00Z | 2027-03-14T06:30:00Z | 2027-03-14T07:30:00Z
            @daily      | America/Santiago    | 2027-09-04T12:00:00Z | 2027-09-05T04:00:00Z | 2027-09-06T03:00:00Z
            15 2 * * *  | Australia/Lord_Howe | 2027-10-02T00:00:00Z | 2027-10-02T15:30:00Z | 2027-10-03T15:15:00Z
            0 12 * * *  | Pacific/Apia        | 2011-12-29T22:00:00Z | 2011-12-30T10:00:00Z | 2011-12-30T22:00:00Z
            0 0 29 2 *  | UTC                 | 2093-01-01T00:00:00Z | 2096-02-29T00:00:00Z | 2104-02-29T00:00:00Z
            0 0 13 * 5  | UTC                 | 2027-01-09T00:00:00Z | 2027-01-13T00:00:00Z | 2027-01-15T00:00:00Z
            0 0 */2 * 5 | UTC                 | 2027-01-01T00:00:00Z | 2027-01-15T00:00:00Z | 2027-01-29T00:00:00Z
            * * * * *   | UTC                 | 2027-01-01T00:00:59.999Z | 2027-01-01T00:01:00Z | 2027-01-01T00:02:00Z
            """)
    void theNextTwoTimes(String expression, ZoneId zone, Instant after, Instant first, Instant second) {
        Cron cron = Cron.of(expression, zone);

        assertThat(List.of(cron.next(after), cron.next(first))).containsExactly(first, second);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            '  0\t9  * *\u00a0* '     | 0 9 * * *
            00 09 * * ?               | 0 9 * * *
            0 9 * * 7                 | 0 9 * * 0
            0 9 * * Sunday            | 0 9 * * 0
            0 9 ? * mon-Fri           | 0 9 * * 1,2,3,4,5
            0 9 * * FRI-SUN           | 0 9 * * 0,5,6
            0 9 * * sun-tues,thurs    | 0 9 * * 0,1,2,4
            0 9 * * 0-7               | 0 9 * * *
            0 9 * * sun-sun           | 0 9 * * 0
            0 9 * * sun/2             | 0 9 * * 0,2,4,6
            0 9 * * */2               | 0 9 * * 0,2,4,6
            0 9 1 jan,JULY,Sept *     | 0 9 1 1,7,9 *
            0 9 1 */3 *               | 0 9 1 1,4,7,10 *
            5/20 8-12/2 1 1 *         | 5,25,45 8,10,12 1 1 *
            */60 */24 * * *           | 0 0 * * *
            @DAILY                    | 0 0 * * *
            @Hourly                   | 0 * * * *
            @monthly                  | 0 0 1 * *
            @annually                 | 0 0 1 1 *
            """)
    void spellingsOfOneSchedule(String typed, String plain) {
        assertThat(year(typed, ZoneOffset.ofHours(-1))).isNotEmpty().isEqualTo(year(plain, ZoneOffset.ofHours(-1)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                  | but has 0
            0 9 * *             | but has 4
            0 0 9 * * *         | no field for seconds
            @reboot             | the shorthands are
            60 * * * *          | minute field
            */0 * * * *         | minute field
            */90 * * * *        | minute field
            1,,2 * * * *        | minute field
            -1 * * * *          | minute field
            99999999999 * * * * | minute field
            0 24 * * *          | hour field
            0 22-2 * * *        | two ranges
            0 9:30 * * *        | hour field
            0 0 0 * *           | day of month field
            0 0 L * *           | day of month field
            0 0 30 2 *          | day of month field
            0 0 * 13 *          | the month field
            0 0 * mon *         | the month field
            0 0 * * 8           | day of week field
            0 0 * * 5#2         | day of week field
            0 0 * * funday      | day of week field
            """)
    void aBadExpressionIsRefusedWithWhatIsWrong(String typed, String problem) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Cron.of(typed, ZoneOffset.UTC))
                .withMessageContaining(problem);
    }
}
