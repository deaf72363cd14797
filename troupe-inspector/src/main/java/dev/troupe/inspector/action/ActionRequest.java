package dev.troupe.inspector.action;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.inspector.view.RequestRefusedException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/** The fields of an action's JSON body. Values are maps, lists, strings, {@link BigDecimal}s, booleans and nulls. */
record ActionRequest(Map<?, ?> fields) {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    static ActionRequest parse(byte[] body) {
        try (JsonParser in = FACTORY.createParser(ObjectReadContext.empty(), body)) {
            if (in.nextToken() == JsonToken.START_OBJECT
                    && read(in) instanceof Map<?, ?> map
                    && in.nextToken() == null) {
                return new ActionRequest(map);
            }
            throw bad("The body must be one JSON object.");
        } catch (JacksonException | NumberFormatException e) {
            throw bad("The body is not JSON: "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }

    private static @Nullable Object read(JsonParser in) {
        if (in.hasToken(JsonToken.START_OBJECT)) {
            var map = new LinkedHashMap<String, @Nullable Object>();
            for (String name; (name = in.nextName()) != null; ) {
                in.nextToken();
                map.put(name, read(in));
            }
            return map;
        } else if (in.hasToken(JsonToken.START_ARRAY)) {
            var list = new ArrayList<@Nullable Object>();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                list.add(read(in));
            }
            return list;
        }
        return switch (in.currentToken()) {
            case VALUE_STRING -> in.getString();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> in.getDecimalValue();
            case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
            default -> null;
        };
    }

    static RequestRefusedException bad(String why) {
        return new RequestRefusedException(400, why);
    }

    /** A misspelt filter must not widen an action, so unknown fields are refused. */
    void allowOnly(List<String> names) {
        for (Object name : fields.keySet()) {
            if (!names.contains(name.toString())) {
                throw bad("This action has no field " + Paths.quote(name.toString()) + ". It takes " + names + ".");
            }
        }
    }

    /** A null counts as given, so that a filter which a script left unset is refused and widens nothing. */
    boolean has(String name) {
        return fields.containsKey(name);
    }

    String text(String name) {
        if (fields.get(name) instanceof String text && !text.isEmpty()) {
            return text;
        }
        throw bad("The field " + name + " must be a string that is not empty.");
    }

    /** Returns a whole number, which may be given as a string, as the views give ids. */
    long number(String name) {
        try {
            return Long.parseLong(String.valueOf(fields.get(name)));
        } catch (NumberFormatException _) {
            throw bad("The field " + name + " must be a whole number.");
        }
    }

    /** Returns whether it is for all that match these filters, and not for one id, beside which they are refused. */
    boolean isForAll(String... filters) {
        boolean all = Boolean.TRUE.equals(fields.get("all"));
        if (all == has("id") || (has("all") && !(fields.get("all") instanceof Boolean))) {
            throw bad("Give either an id, or \"all\": true.");
        }
        for (String filter : filters) {
            if (!all && has(filter)) {
                throw bad("The field " + filter + " goes with \"all\": true, and not with an id.");
            }
        }
        return all;
    }
}
