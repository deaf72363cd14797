package dev.troupe.core.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Things that come and go often, on any thread, and are seldom listed. They are written onto small pages in the order
 * of their coming, and only a page enters a hash table, where each of them would cost several cache misses.
 *
 * @param <T> the things
 */
public final class Roster<T> {
    private static final int LINES = 16; // one thing that stays keeps its whole page, of about 200 bytes

    private final Stripes stripes;
    private final AtomicReferenceArray<@Nullable Page> open; // by stripe
    private final Set<Page> pages = ConcurrentHashMap.newKeySet();

    private final class Page {
        private final AtomicReferenceArray<@Nullable T> lines = new AtomicReferenceArray<>(LINES);
        private final AtomicInteger used = new AtomicInteger();
        private final AtomicInteger erased = new AtomicInteger();
    }

    /** One thing's line. It is made beforehand, so that neither writing nor erasing can stop half-way. */
    public final class Line {
        private @Nullable Page page;
        private int index;

        private Line() {}

        /** Lists a thing. Call it once. */
        public void write(T thing) {
            int stripe = stripes.current();
            for (Page candidate = open.get(stripe); ; candidate = turn(stripe, candidate)) {
                index = candidate == null || candidate.used.get() >= LINES ? LINES : candidate.used.getAndIncrement();
                if (candidate != null && index < LINES) {
                    page = candidate;
                    candidate.lines.setRelease(index, thing);
                    return;
                }
            }
        }

        /** Takes the thing off the list, if it is on it. The call must be ordered after {@link #write}. */
        public void erase() {
            Page written = page;
            if (written != null) {
                page = null;
                written.lines.setRelease(index, null);
                if (written.erased.incrementAndGet() == LINES) {
                    pages.remove(written);
                }
            }
        }
    }

    /** Creates an empty one. */
    public Roster(Stripes stripes) {
        this.stripes = stripes;
        open = new AtomicReferenceArray<>(stripes.count());
    }

    /** Returns a line with nothing on it. */
    public Line newLine() {
        return new Line();
    }

    /** Returns the page that follows a full one. */
    private @Nullable Page turn(int stripe, @Nullable Page full) {
        var fresh = new Page();
        pages.add(fresh);
        if (!open.compareAndSet(stripe, full, fresh)) {
            pages.remove(fresh);
        }
        return open.get(stripe);
    }

    /** Returns all things that are listed throughout the call, and perhaps some that come or go during it. */
    public List<T> list() {
        var things = new ArrayList<T>();
        for (Page page : pages) {
            for (int i = 0; i < LINES; i++) {
                T thing = page.lines.get(i);
                if (thing != null) {
                    things.add(thing);
                }
            }
        }
        return things;
    }
}
