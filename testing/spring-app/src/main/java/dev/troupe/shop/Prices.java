package dev.troupe.shop;

import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** An ordinary bean that the actors depend on. */
@Component
class Prices {
    private final Map<String, Long> cents = Map.of("tea", 350L, "scone", 275L);

    Optional<Long> of(String item) {
        return Optional.ofNullable(cents.get(item));
    }
}
