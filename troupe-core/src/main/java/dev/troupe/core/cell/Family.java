package dev.troupe.core.cell;

import dev.troupe.Pid;
import dev.troupe.Pool;
import dev.troupe.Props;
import dev.troupe.core.mail.Mailbox;
import dev.troupe.core.mail.Paths;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.core.mail.Trace;
import dev.troupe.core.mail.Wait;
import dev.troupe.core.schedule.TaskExecutor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Siblings: the children of one actor, the top-level actors, or the live entities of one type. They are linked through
 * their own cells, so joining and leaving take constant time and no memory. While a parent waits for its children to
 * stop, its family is its edge in the wait graph (G6).
 */
public final class Family implements Wait {
    final SystemRuntime systemRuntime;
    final @Nullable Cell<?> owner;
    final @Nullable EntityTable<?> table;

    final int salt = ThreadLocalRandom.current().nextInt(); // sets its members' hashes apart from their namesakes'
    private final @Nullable String rootPath; // if there is no owner
    private volatile @Nullable Map<String, Cell<?>> named; // written under the lock

    /** The members that are new or have restarted since {@link #restartAll}, once it has run. Changed under the lock. */
    private volatile @Nullable Set<Cell<?>> renewed;

    // Guarded by this.
    private @Nullable Cell<?> newest;
    private int size;
    private long anonymous;
    private boolean closed;
    private boolean pool;

    Family(Cell<?> owner) {
        this.systemRuntime = owner.family.systemRuntime;
        this.owner = owner;
        this.table = null;
        this.rootPath = null;
    }

    Family(SystemRuntime systemRuntime, String path, @Nullable EntityTable<?> table) {
        this.systemRuntime = systemRuntime;
        this.owner = null;
        this.table = table;
        this.rootPath = path;
    }

    /** Returns the path that the members' paths continue. */
    public String path() {
        return owner != null ? owner.path() : Objects.requireNonNull(rootPath);
    }

    /** Starts a member, under a generated name if it has none. */
    public <T> Cell<T> spawn(@Nullable String name, Props<T> props) {
        PropsDefinition<T> recipe = PropsDefinition.of(props);
        if (recipe.idleNanos() > 0) {
            throw new IllegalArgumentException("passivateAfter is for entities, which a message can start again."
                    + " Use ActorSystem.entities, or leave it out.");
        }
        if (name != null) {
            Paths.checkName(name);
        }
        ThreadContext context = ThreadContext.current();
        Cell<T> cell;
        synchronized (this) {
            if (closed || (owner == null && systemRuntime.isClosedTo(context))) {
                throw new IllegalStateException(
                        owner == null
                                ? "The actor system " + systemRuntime.name() + " is closed"
                                : path() + " is stopping");
            }
            if (name != null && isTaken(name)) {
                throw new IllegalArgumentException("The name " + Paths.quote(name) + " is taken under " + path());
            }
            cell = add(name, recipe);
        }
        cell.begin(context.traceIfAny());
        return cell;
    }

    /** Starts a pool as a member. */
    public <T> Pid<T> pool(String name, Pool<T> description) {
        return PoolTarget.start(this, Objects.requireNonNull(name, "The name is null"), PoolPlan.of(description));
    }

    /** Returns an entity's live cell, which it starts if need be, or null if the system has stopped its actors. */
    <T> @Nullable Cell<?> startEntity(String id, Props<T> props, @Nullable Trace trace) {
        Cell<T> cell;
        synchronized (this) {
            Cell<?> live = find(id);
            if (live != null || closed) {
                return live;
            }
            cell = add(id, PropsDefinition.of(props));
        }
        cell.begin(trace);
        return cell;
    }

    private <T> Cell<T> add(@Nullable String name, PropsDefinition<T> recipe) {
        TaskExecutor lane = recipe.platformThread()
                ? systemRuntime.mailContext().scheduler().dedicate(name == null ? "actor" : Paths.segment(name))
                : null;
        var settings = systemRuntime.kind(recipe.factory()).settings(recipe, systemRuntime.mailContext(), lane);
        var cell = new Cell<T>(this, name, name == null ? ++anonymous : 0, recipe.factory(), settings);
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
        return find(name) != null || (owner == null && systemRuntime.hasEntityType(name));
    }

    /** Returns the member with this name or id, unless it is gone. */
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
                systemRuntime.familyEnded();
            }
        } else if (awaited) {
            owner.nudge();
        } else if (poolIsOver) {
            owner.lifecycle().blame(cause);
            owner.requestStop(true); // after the member's escalation, if there is one
        }
    }

    /** Takes no more members, and stops those that it has. */
    void close(boolean afterMail) {
        List<Cell<?>> members;
        synchronized (this) {
            closed = true;
            members = members();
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
     * Restarts the members, apart from one that sees to that itself. One that has yet to act on an earlier such order is
     * left out, or members that all crash at once would each send one to all the others.
     */
    void restartAll(long delayNanos, @Nullable Cell<?> except) {
        Collection<Cell<?>> due;
        synchronized (this) {
            due = renewed == null ? members() : renewed;
            renewed = new LinkedHashSet<>();
        }
        var order = new ControlRequest.Restart(delayNanos);
        due.stream().filter(member -> !member.equals(except)).forEach(member -> member.order(order));
    }

    /** Notes that a member has used up its orders to restart, so that it needs a new one next time. */
    void renew(Cell<?> member) {
        if (renewed != null) {
            synchronized (this) {
                Objects.requireNonNull(renewed).add(member);
            }
        }
    }

    /** Returns the members, newest first. */
    public List<Cell<?>> members() {
        return members(Integer.MAX_VALUE);
    }

    /** Returns the newest members, up to a limit. */
    public synchronized List<Cell<?>> members(int limit) {
        return membersFrom(newest, limit);
    }

    /**
     * Returns the page of members after an earlier one, so that a long walk need not keep spawns waiting. If all of that
     * page have left since, the place is lost and the result is empty.
     */
    public synchronized List<Cell<?>> membersAfter(List<Cell<?>> page, int limit) {
        for (Cell<?> cell : page.reversed()) {
            if (cell.previous != null || cell.equals(newest)) {
                return membersFrom(cell.next, limit);
            }
        }
        return List.of();
    }

    private List<Cell<?>> membersFrom(@Nullable Cell<?> first, int limit) {
        var members = new ArrayList<Cell<?>>(Math.min(size, limit));
        for (Cell<?> cell = first; cell != null && members.size() < limit; cell = cell.next) {
            members.add(cell);
        }
        return members;
    }

    /** Returns the number of members. */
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
    public List<Cell<?>> blockers() {
        return members();
    }

    @Override
    public boolean isBlockedBy(Mailbox<?> actor) {
        return actor instanceof Cell<?> cell && equals(cell.family) && !cell.isRetired();
    }

    @Override
    public String describe() {
        return "its children to stop";
    }
}
