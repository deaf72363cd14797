package dev.troupe.durable.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/**
 * A statement that is written for one row and run for many: by SQLite in a loop, and by PostgreSQL over arrays.
 *
 * <p>{@code :name} is a parameter. A write puts {@code {rows}} where a {@code FROM} or {@code USING} clause would go, and
 * may use {@code :commit}, the commit's number, and {@code :id}, which is unique to the row and ordered like the commits.
 *
 * <p>Write an update or a delete as {@code ... {rows} WHERE condition}, with a condition that only one index can serve.
 * PostgreSQL skips a row that another transaction updates at the same moment, so change only rows that the node owns.
 * Write joins in the order of their look-ups, as {@code JOIN table alias ON condition} with the whole key and no parentheses in the condition.
 */
public final class Sql {
    /** The types of parameters: {@code Long} (never null), {@code String} and {@code byte[]}. */
    enum Type {
        BIGINT,
        TEXT,
        BYTEA
    }

    private static final Pattern PARAMETER = Pattern.compile(":(\\w+)");
    private static final AtomicInteger MADE = new AtomicInteger();

    private final int rank = MADE.getAndIncrement();
    private final String text;
    private final List<String> names = new ArrayList<>();
    private final List<Type> types = new ArrayList<>();

    /**
     * Creates a statement. Keep it in a constant.
     *
     * @param parameters such as {@code "entity bigint, data bytea"}, in the order of a row's values
     */
    public Sql(String parameters, String text) {
        this.text = text.replaceAll(":id\\b", "(:commit * " + (1 << Database.ORDINAL_BITS) + " + :ordinal)");
        for (String parameter : parameters.split(", ", -1)) {
            String[] words = parameter.split(" ", 2);
            names.add(words[0]);
            types.add(Type.valueOf(words[1].toUpperCase(Locale.ROOT)));
        }
        names.addAll(List.of("commit", "ordinal"));
        PARAMETER.matcher(this.text).results().forEach(match -> {
            if (!names.contains(match.group(1))) {
                throw new IllegalArgumentException("The parameter " + match.group() + " is not declared: " + text);
            }
        });
    }

    int rank() {
        return rank;
    }

    List<Type> types() {
        return types;
    }

    /** Fills in the parameters, which count from 1 and end with the commit and the ordinal. */
    String render(IntFunction<String> parameter) {
        return PARAMETER.matcher(text).replaceAll(match -> parameter.apply(names.indexOf(match.group(1)) + 1));
    }
}
