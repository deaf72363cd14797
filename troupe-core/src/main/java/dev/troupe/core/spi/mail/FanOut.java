package dev.troupe.core.spi.mail;

import java.util.List;
import java.util.function.BiPredicate;

/** Gives one message to several targets, so that every copy is settled whatever becomes of the others (G3). */
public final class FanOut {
    private FanOut() {}

    /**
     * Sends each target a copy, and returns whether all took it. If a send throws, the others still happen, and then
     * the first exception is thrown.
     *
     * @param targets at least one
     */
    public static <A extends Target<?>> boolean send(
            Envelope envelope, List<A> targets, MailContext mailContext, BiPredicate<A, Envelope> send) {
        List<Envelope> copies = envelope.copies(targets.size(), mailContext);
        boolean all = true;
        Throwable first = null;
        for (int i = 0; i < targets.size(); i++) {
            try {
                all &= send.test(targets.get(i), copies.get(i));
            } catch (RuntimeException | Error e) {
                first = first == null ? e : first;
            }
        }
        return switch (first) {
            case null -> all;
            case Error error -> throw error;
            default -> throw (RuntimeException) first;
        };
    }
}
