package dev.troupe.core.spi.mail;

import java.time.Duration;

/**
 * A system's time limits.
 *
 * @param ask the timeout of an ask that names none
 * @param close how long accepted mail may run at shutdown
 * @param stuck how long a turn or wait may last without a warning
 */
public record TimeLimits(Duration ask, Duration close, Duration stuck) {}
