package dev.troupe.core.schedule;

/**
 * Makes a thread that is about to overflow its stack do so now. Waking a worker runs on the sender's stack, through the
 * JDK's scheduler, and cannot be undone half-way.
 */
public final class Headroom {
    private static final int FRAMES = 32; // of about 100 bytes each; 60 ns in all

    @SuppressWarnings("unused") // keeps the compiler from dropping the descent
    private static long sink;

    private Headroom() {}

    /** Throws {@link StackOverflowError} unless a few kilobytes of stack are left. */
    public static void check() {
        long seed = sink;
        if (descend(FRAMES, seed, seed + 1, seed + 2, seed + 3, seed + 4, seed + 5, seed + 6, seed + 7) == 1) {
            sink = 1;
        }
    }

    private static long descend(int depth, long a, long b, long c, long d, long e, long f, long g, long h) {
        return depth == 0 ? 0 : descend(depth - 1, b, c, d, e, f, g, h, a) & a & b & c & d & e & f & g & h;
    }
}
