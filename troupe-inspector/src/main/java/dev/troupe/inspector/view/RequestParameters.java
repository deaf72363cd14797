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

    /** Returns a parameter, which is empty if it is missing. */
    String get(String name) {
        return all(name).stream().findFirst().orElse("");
    }
}
