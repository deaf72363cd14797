package dev.troupe.durable.codec;

/** Counts what one value contains. Writing and reading count alike, so whatever was written can be read. */
final class CodecLimits {
    // One byte of input can stand for an empty map, which takes some 60 bytes of heap. Real records take more than 4.
    private static final int BYTES_PER_CONTAINER = 4;

    private int maxContainers;
    private int containers;
    private int depth;

    static void checkSize(long bytes, int maxBytes) {
        if (bytes > maxBytes) {
            throw new CodecException("it is larger than the limit of " + maxBytes + " bytes");
        }
    }

    void reset(int maxBytes) {
        maxContainers = Math.max(maxBytes, Codec.MAX_BYTES) / BYTES_PER_CONTAINER;
        containers = 0;
        depth = 0;
    }

    void enter() {
        if (++depth > Codec.MAX_DEPTH) {
            throw new CodecException("it is nested deeper than the limit of " + Codec.MAX_DEPTH + " levels");
        }
        if (++containers > maxContainers) {
            throw new CodecException("it holds more than the limit of " + maxContainers + " records and collections");
        }
    }

    void leave() {
        depth--;
    }
}
