package dev.troupe.workflow;

import dev.troupe.core.spi.log.Paths;
import java.time.DayOfWeek;
import java.time.Month;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The five fields of a cron expression, in their order, and how each is parsed. */
enum CronField {
    MINUTE("minute", 0, 59, List.of()),
    HOUR("hour", 0, 23, List.of()),
    DAY_OF_MONTH("day of month", 1, 31, List.of()),
    MONTH("month", 1, 12, List.of(Month.values())),
    DAY_OF_WEEK("day of week", 0, 7, List.of(DayOfWeek.values()));

    private static final Pattern ITEM =
            Pattern.compile("(?:\\*|(?<from>\\w+)(?:-(?<to>\\w+))?)(?:/(?<step>\\d{1,9}))?");
    private static final int SUNDAY = 7;

    private final String label;
    private final int min;
    private final int max;

    @SuppressWarnings("ImmutableEnumChecker") // it is unmodifiable
    private final List<? extends Enum<?>> names;

    CronField(String label, int min, int max, List<? extends Enum<?>> names) {
        this.label = label;
        this.min = min;
        this.max = max;
        this.names = names;
    }

    /** Returns the values that a field's text stands for. Sunday is 7, as in {@link DayOfWeek}. */
    BitSet parse(String text) {
        var values = new BitSet();
        boolean anyDay = text.equals("?") && (this == DAY_OF_MONTH || this == DAY_OF_WEEK);
        for (String item : (anyDay ? "*" : text).split(",", -1)) {
            add(item, values);
        }
        if (this == DAY_OF_WEEK && values.get(0)) {
            values.clear(0);
            values.set(SUNDAY);
        }
        return values;
    }

    private void add(String item, BitSet values) {
        Matcher parts = ITEM.matcher(item);
        if (!parts.matches()) {
            throw refusal(item, "is not a value, a range such as 1-5, * or a step such as */2");
        }
        String first = parts.group("from");
        String last = parts.group("to");
        String stride = parts.group("step");
        int from = first == null ? min : value(first);
        int to = last != null ? value(last) : first == null || stride != null ? max : from;
        if (this == DAY_OF_WEEK && last != null) { // Sunday may open a range, or close it
            from = from == SUNDAY && to != SUNDAY ? 0 : from;
            to = to == 0 && from != 0 ? SUNDAY : to;
        } else if (this == DAY_OF_WEEK && from == SUNDAY && stride != null) {
            from = 0;
        }
        int step = stride == null ? 1 : Integer.parseInt(stride);
        if (from > to) {
            throw refusal(item, "runs backwards; write it as two ranges, with a comma");
        } else if (step < 1 || step > max + 1 - min) {
            throw refusal(item, "needs a step from 1 to " + (max + 1 - min));
        }
        for (int value = from; value <= to; value += step) {
            values.set(value);
        }
    }

    private int value(String word) {
        String upper = word.toUpperCase(Locale.ROOT);
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i).name();
            if (upper.length() >= 3 && name.startsWith(upper)) {
                return i + 1;
            }
        }
        int number = word.matches("\\d{1,9}") ? Integer.parseInt(word) : -1;
        if (number < min || number > max) {
            String orName = names.isEmpty()
                    ? ""
                    : ", or a name such as " + names.getFirst().name().substring(0, 3);
            throw refusal(word, "is not a number from " + min + " to " + max + orName);
        }
        return number;
    }

    private IllegalArgumentException refusal(String text, String problem) {
        return new IllegalArgumentException("in the " + label + " field, " + Paths.quote(text) + " " + problem);
    }
}
