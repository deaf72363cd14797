package dev.troupe.durable.projection;

import org.jspecify.annotations.Nullable;

/** A position that lasts as long as a read model in memory does. No other node competes for it. */
final class MemoryBookmark implements Bookmark {
    // All guarded by this.
    private long epoch;
    private Cursor cursor = Cursor.BEFORE_RESET;
    private long handled;
    private @Nullable String problem;
    private boolean released;

    @Override
    public synchronized Saved read() {
        return new Saved(epoch, cursor, handled, problem, 0, released ? null : "this process", 0);
    }

    @Override
    public void claim(Saved seen, long node) {}

    @Override
    public synchronized void release(long node) {
        released = true;
    }

    @Override
    public synchronized void save(Saved seen, Cursor to, long more, @Nullable String stall) {
        if (seen.epoch() == epoch) {
            cursor = to;
            handled += more;
            problem = stall;
        }
    }

    @Override
    public synchronized void rewind() {
        epoch++;
        cursor = Cursor.BEFORE_RESET;
        handled = 0;
        problem = null;
    }
}
