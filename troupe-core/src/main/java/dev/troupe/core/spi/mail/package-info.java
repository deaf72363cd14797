/**
 * Addresses, envelopes and asks. To route mail, extend {@link dev.troupe.core.spi.mail.Target}. To learn how an ask
 * ends, extend {@link dev.troupe.core.spi.mail.Ask}. To hold back what a turn sends, implement {@link
 * dev.troupe.core.spi.mail.Outputs}, and to see all mail, {@link dev.troupe.core.spi.mail.Observer}.
 */
@NullMarked
package dev.troupe.core.spi.mail;

import org.jspecify.annotations.NullMarked;
