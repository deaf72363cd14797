package dev.troupe.inspector.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The parameters of a request. */
public final class RequestParameters {
    private final Map<String, List<String>> parameters = new HashMap<>();

    private RequestParameters() {}

    /** Reads them from an address. */
    public static RequestParameters of(URI request) {
        var query = new RequestParameters();
        for (String pair : Objects.requireNonNullElse(request.getRawQuery(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            query.parameters
                    .computeIfAbsent(parts[0], _ -> new ArrayList<>())
                    .add(parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8));
        }
        return query;
    }

    List<String> all(String name) {
        return parameters.getOrDefault(name, List.of());
    }

    /** Returns the number with which a parameter starts, before any colon, or 0 if it is missing. */
    long number(String name) {
        String digits = get(name).split(":", 2)[0];
        if (!digits.matches("\\d{0,18}")) {
            throw new RequestRefusedException(400, "The parameter " + name + " must come from an earlier answer.");
        }
        return digits.isEmpty() ? 0 : Long.parseLong(digits);
    }

    /** Returns the constant that a parameter names, or all of them if it is missing. */
    <E extends Enum<E>> List<E> choice(String name, E[] constants) {
        return get(name).isEmpty() ? List.of(constants) : List.of(constant(name, get(name), List.of(constants)));
    }

    /** Returns the constant with a name in either case, or refuses the request, so that a typo is no empty list. */
    public static <E extends Enum<E>> E constant(String what, String text, List<E> constants) {
        return constants.stream()
                .filter(each -> each.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(
                        () -> new RequestRefusedException(400, "The " + what + " must be one of " + constants + "."));
    }

    /** Returns what follows the colon in a cursor such as {@code 17:order-1}. */
    String cursorText(String name) {
        return get(name).substring(get(name).indexOf(':') + 1);
    }

    /** Returns a parameter, which is empty if it is missing. */
    String get(String name) {
        return all(name).stream().findFirst().orElse("");
    }
}
