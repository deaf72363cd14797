package dev.troupe.benchmarks.cluster;

import dev.troupe.benchmarks.harness.Tally;
import java.util.function.LongConsumer;

/** This process's end of a pair. The other process has one echoing actor, and hosts every echoing entity. */
interface Remote extends AutoCloseable {
    /** What a message carries, unless its row is about size. */
    String TEXT = "0123456789abcdef".repeat(4);

    /** Starts a local actor that exchanges messages with the remote one, and returns what sets it going once. */
    Runnable rally(Rally rally);

    /** Asks a remote entity to echo a number, and blocks for it. */
    long ask(String entity, long number);

    @Override
    void close();

    /** What the local actor does: keeps some round trips in flight, and reports the sum of the echoed numbers. */
    final class Rally {
        final String text;

        private final int inFlight;
        private final int total;
        private final Tally tally;
        private long sent;
        private long returned;
        private long sum;

        Rally(String text, int inFlight, int total, Tally tally) {
            this.text = text;
            this.inFlight = inFlight;
            this.total = total;
            this.tally = tally;
        }

        void begin(LongConsumer ping) {
            sent = returned = sum = 0;
            while (sent < inFlight) {
                ping.accept(sent++);
            }
        }

        void pong(long number, String echoed, LongConsumer ping) {
            sum += echoed.equals(text) ? number : -1;
            if (++returned == total) {
                tally.report(sum);
            } else if (sent < total) {
                ping.accept(sent++);
            }
        }
    }
}
