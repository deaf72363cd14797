package dev.troupe.core.cell;

import dev.troupe.Pid;
import dev.troupe.Pool;
import dev.troupe.Props;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.trace.Trace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Siblings: the children of one actor, the top-level actors, or the live entities of one type. They are linked through
 * their own cells, so joining and leaving take constant time and no memory. While a parent waits for its children to
 * stop, its family is its edge in the wait graph (G6).
 */
public final class Family implements ActorGroup, Wait {
    private static final int PAGE = 1024; // about 10 µs under the lock

    final ActorTree tree;
    final @Nullable Cell<?> owner;
    final @Nullable LocalEntities<?> table;

    final int salt = ThreadLocalRandom.current().nextInt(); // so that equal names in two families hash apart
    private final @Nullable String rootPath; // if there is no owner
    private volatile @Nullable Map<String, Cell<?>> named; // written under the lock

    /**
     * The members that are new or have restarted since {@link #restartAll}, once it has run. Changed under the lock.
     */
    private volatile @Nullable Set<Cell<?>> renewed;

    // Guarded by this.
    private @Nullable Cell<?> newest;
    private @Nullable List<Cursor> cursors; // of the visits that are between two pages
    private int size;
    private long anonymous;
    private boolean closed;
    private boolean pool;

    /** Where a visit goes on. A member that leaves moves the cursors that point at it. Guarded by the family. */
    private static final class Cursor {
        private @Nullable Cell<?> next;
    }

    Family(Cell<?> owner) {
        this.tree = owner.family.tree;
        this.owner = owner;
        this.table = null;
        this.rootPath = null;
    }

    Family(ActorTree tree, String path, @Nullable LocalEntities<?> table) {
        this.tree = tree;
        this.owner = null;
        this.table = table;
        this.rootPath = path;
    }

    @Override
    public String path() {
        return owner != null ? owner.path() : Objects.requireNonNull(rootPath);
    }

    /** Starts a member, under a generated name if it has none. */
    public <T> Cell<T> spawn(@Nullable String name, Props<T> props) {
        PropsDefinition<T> definition = PropsDefinition.of(props);
        if (definition.idleNanos() > 0) {
            throw new IllegalArgumentException("passivateAfter is for entities, which a message can start again."
                    + " Use ActorSystem.entities, or leave it out.");
        }
        if (name != null) {
            Paths.checkName(name);
        }
        ThreadContext context = ThreadContext.current();
        Cell<T> cell;
        synchronized (this) {
            if (closed || (owner == null && tree.isClosedTo(context))) {
                throw new IllegalStateException(
                        owner == null ? "The actor system " + tree.name() + " is closed" : path() + " is stopping");
            }
            if (name != null && isTaken(name)) {
                throw new IllegalArgumentException("The name " + Paths.quote(name) + " is taken under " + path());
            }
            cell = add(name, definition, null);
        }
        cell.begin(context.traceIfAny());
        return cell;
    }

    /** Starts a pool as a member. */
    public <T> Pid<T> pool(String name, Pool<T> description) {
        return PoolTarget.start(this, Objects.requireNonNull(name, "The name is null"), PoolPlan.of(description));
    }

    /** Returns an entity's live cell, which it starts if need be, or null if the system has stopped its actors. */
    <T> @Nullable Cell<?> startEntity(String id, LocalEntities.Blueprint<T> blueprint, @Nullable Trace trace) {
        Cell<T> cell;
        synchronized (this) {
            Cell<?> live = find(id);
            if (live != null || closed) {
                return live;
            }
            cell = add(id, PropsDefinition.of(blueprint.props()), blueprint.attachment());
        }
        cell.begin(trace);
        return cell;
    }

    private <T> Cell<T> add(@Nullable String name, PropsDefinition<T> definition, @Nullable Object attachment) {
        TaskExecutor dedicated = definition.platformThread()
                ? tree.mailContext().taskScheduler().dedicate(name == null ? "actor" : Paths.segment(name))
                : null;
        var settings =
                tree.profile(definition.factory()).settings(definition, tree.mailContext(), dedicated, attachment);
        var cell = new Cell<T>(this, name, name == null ? ++anonymous : 0, definition.factory(), settings);
        if (name != null) {
            if (named == null) {
                named = new ConcurrentHashMap<>();
            }
            named.put(name, cell);
        }
        cell.next = newest;
        if (newest != null) {
            newest.previous = cell;
        }
        newest = cell;
        size++;
        renew(cell);
        return cell;
    }

    /** Returns whether a live member has the name, or at the top level, an entity type. */
    boolean isTaken(String name) {
        return find(name) != null || (owner == null && tree.hasEntityType(name));
    }

    @Override
    public @Nullable Cell<?> find(String name) {
        Map<String, Cell<?>> known = named;
        Cell<?> cell = known == null ? null : known.get(name);
        return cell == null || cell.isRetired() ? null : cell;
    }

    void freeName(TreeNode<?> cell) {
        Map<String, Cell<?>> known = named;
        String name = cell.givenName();
        if (known != null && name != null) {
            known.remove(name, cell);
        }
    }

    /** Removes a member that has stopped, and tells whoever waits for the last to go. */
    void remove(Cell<?> cell, @Nullable Throwable cause) {
        boolean awaited;
        boolean poolIsOver;
        synchronized (this) {
            if (cell.previous == null) {
                newest = cell.next;
            } else {
                cell.previous.next = cell.next;
            }
            if (cell.next != null) {
                cell.next.previous = cell.previous;
            }
            for (int i = 0; cursors != null && i < cursors.size(); i++) {
                if (cell.equals(cursors.get(i).next)) {
                    cursors.get(i).next = cell.next;
                }
            }
            cell.previous = null;
            cell.next = null;
            size--;
            if (renewed != null) {
                renewed.remove(cell);
            }
            awaited = size == 0 && closed;
            poolIsOver = size == 0 && pool && !closed;
        }
        if (owner == null) {
            if (awaited) {
                tree.familyEnded();
            }
        } else if (awaited) {
            owner.signalControl();
        } else if (poolIsOver) {
            owner.lifecycle().inheritCrash(cause);
            owner.requestStop(true); // after the member's escalation, if there is one
        }
    }

    /** Takes no more members, and stops those that it has. */
    void close(boolean afterMail) {
        List<Cell<?>> members;
        synchronized (this) {
            closed = true;
            members = cells();
        }
        members.forEach(member -> member.requestStop(afterMail));
    }

    synchronized void reopen() {
        closed = false;
    }

    /** Makes the owner stop with the last member. Returns false if that one has gone already. */
    synchronized boolean becomePool() {
        pool = true;
        return size > 0;
    }

    /**
     * Asks the members to restart, except for the one that crashed, which restarts itself. A member that still has such
     * a request pending is skipped; otherwise n members that crash at once would send n squared requests.
     */
    void restartAll(long delayNanos, @Nullable Cell<?> except) {
        Collection<Cell<?>> due;
        synchronized (this) {
            due = renewed == null ? cells() : renewed;
            renewed = new LinkedHashSet<>();
        }
        var request = new ControlRequest.Restart(delayNanos);
        due.stream().filter(member -> !member.equals(except)).forEach(member -> member.request(request));
    }

    /** Notes that a member has used up its requests to restart, so that it needs a new one next time. */
    void renew(Cell<?> member) {
        if (renewed != null) {
            synchronized (this) {
                Objects.requireNonNull(renewed).add(member);
            }
        }
    }

    @Override
    public boolean visit(Predicate<? super LocalActor<?>> visitor) {
        var cursor = new Cursor();
        try {
            for (List<Cell<?>> page = firstPage(cursor); !page.isEmpty(); page = nextPage(cursor)) {
                for (Cell<?> member : page) {
                    if (!visitor.test(member)) {
                        return false;
                    }
                }
            }
            return true;
        } finally {
            forget(cursor);
        }
    }

    private synchronized List<Cell<?>> firstPage(Cursor cursor) {
        cursor.next = newest;
        if (size > PAGE) {
            cursors = cursors == null ? new ArrayList<>(1) : cursors;
            cursors.add(cursor);
        }
        return nextPage(cursor);
    }

    private synchronized List<Cell<?>> nextPage(Cursor cursor) {
        List<Cell<?>> page = cellsFrom(cursor.next, PAGE);
        cursor.next = page.isEmpty() ? null : page.getLast().next;
        return page;
    }

    private synchronized void forget(Cursor cursor) {
        if (cursors != null) {
            cursors.remove(cursor);
        }
    }

    /** Returns all members at one moment. The caller holds the lock. */
    private List<Cell<?>> cells() {
        return cellsFrom(newest, size);
    }

    private List<Cell<?>> cellsFrom(@Nullable Cell<?> first, int limit) {
        var cells = new ArrayList<Cell<?>>(first == null ? 0 : Math.min(size, limit));
        for (Cell<?> cell = first; cell != null && cells.size() < limit; cell = cell.next) {
            cells.add(cell);
        }
        return cells;
    }

    @Override
    public synchronized int size() {
        return size;
    }

    boolean isEmpty() {
        return size() == 0;
    }

    @Override
    public boolean getAsBoolean() {
        return isEmpty();
    }

    @Override
    public List<LocalActor<?>> blockers() {
        return members();
    }

    @Override
    public boolean isBlockedBy(LocalActor<?> actor) {
        return actor instanceof Cell<?> cell && equals(cell.family) && !cell.isRetired();
    }

    @Override
    public String describe() {
        return "its children to stop";
    }
}
