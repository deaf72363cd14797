package dev.troupe.benchmarks.workflow;

/** A workflow of steps in a row. Each step gives a record with a 64-character text and the next number. */
interface Chain extends AutoCloseable {
    /** What a step gives. */
    record Link(String text, int number) {
        static final Link FIRST = new Link("0123456789abcdef".repeat(4), 0);

        /** The text is rotated, so that a store cannot share it between results. */
        Link next() {
            return new Link(text.substring(1) + text.charAt(0), number + 1);
        }
    }

    /** Starts a run, waits for it, and returns its last step's number. */
    int run(String id, int steps);

    @Override
    void close();
}
