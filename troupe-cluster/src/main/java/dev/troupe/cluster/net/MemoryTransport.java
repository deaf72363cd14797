package dev.troupe.cluster.net;

import dev.troupe.core.spi.thread.Scheduler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Links between the nodes of one JVM, for tests. The links, their frames and their resending are the real ones. Only the
 * socket and TLS are left out, and the network thread is one of the system's scheduler, so a simulation controls it.
 */
final class MemoryTransport implements Transport {
    private record Task(long dueNanos, long number, Runnable work) {}

    private final MemoryAddress address;
    private final MemoryRouter router;
    private final Scheduler scheduler;
    private final Directory directory;
    private final Links links;
    private final List<End> ends = new CopyOnWriteArrayList<>();
    private final Thread thread;
    private volatile boolean closed;

    // Guarded by tasks.
    private final PriorityQueue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::dueNanos).thenComparingLong(Task::number));
    private long taskCount;

    MemoryTransport(
            MemoryAddress address, Scheduler scheduler, Directory directory, Function<Link, Link.Receiver> receivers)
            throws IOException {
        this.address = address;
        this.router = address.router();
        this.scheduler = scheduler;
        this.directory = directory;
        this.links = new Links(receivers, link -> runAt(now(), () -> dial(link, Links.FIRST_REDIAL_MILLIS)));
        router.listen(address.name(), this);
        thread = scheduler.forkPlatform("network", this::run);
    }

    @Override
    public SocketAddress address() {
        return address;
    }

    @Override
    public byte[] certificate() {
        return new byte[0];
    }

    @Override
    public void update(long incarnation, Collection<Peer> peers) {
        links.update(incarnation, peers);
    }

    @Override
    public void close() {
        if (links.close()) {
            router.reset(address.name());
            closed = true;
            scheduler.unpark(thread);
        }
    }

    // ---- The network thread

    private long now() {
        return scheduler.timeouts().nanoTime();
    }

    private void runAt(long dueNanos, Runnable work) {
        boolean first;
        synchronized (tasks) {
            var task = new Task(dueNanos, taskCount++, work);
            tasks.add(task);
            first = task.equals(tasks.peek());
        }
        if (first && !Thread.currentThread().equals(thread)) {
            scheduler.unpark(thread);
        }
    }

    private void run() {
        while (!closed) {
            long now = now();
            Task next;
            synchronized (tasks) {
                next = tasks.peek();
                if (next != null && next.dueNanos() <= now) {
                    tasks.remove();
                }
            }
            if (next == null || next.dueNanos() > now) {
                scheduler.park(next == null ? Long.MAX_VALUE : next.dueNanos() - now);
            } else {
                next.work().run();
            }
        }
    }

    // ---- Connections

    private void dial(Link link, long pauseMillis) {
        if (link.isClosed()) {
            return;
        }
        String name = ((InetSocketAddress) link.peer().address()).getHostString();
        boolean cut = router.isCut(address.name(), name);
        MemoryTransport listener = router.listener(name);
        link.dialled(!cut && listener == null);
        if (cut || listener == null) {
            redial(link, pauseMillis);
            return;
        }
        var greeting = new Frames.Greeting(links.self(), link.peer().id());
        var near = new End(link, name, () -> redial(link, pauseMillis));
        listener.runAt(listener.now() + router.delayNanos(address.name(), name), () -> listener.accept(greeting, near));
    }

    private void redial(Link link, long pauseMillis) {
        directory.refresh();
        runAt(
                now() + TimeUnit.MILLISECONDS.toNanos(pauseMillis),
                () -> dial(link, Math.min(2 * pauseMillis, Links.LAST_REDIAL_MILLIS)));
    }

    private void accept(Frames.Greeting greeting, End dialler) {
        Link link = links.find(greeting);
        if (link == null || dialler.lost) {
            directory.refresh();
            dialler.arrive(dialler::end);
            return;
        }
        var own = new End(link, dialler.name(), directory::refresh);
        own.other = dialler;
        dialler.other = own;
        dialler.arrive(() -> dialler.link.attach(dialler));
        link.attach(own);
    }

    void loseConnectionsTo(String name, long noticeNanos) {
        for (End end : ends) {
            if (end.peerName.equals(name)) {
                end.lost = true;
                runAt(now() + noticeNanos, end::end);
            }
        }
    }

    /** Ends the connections to a node that has stopped listening, after what it had sent. */
    void peerHungUp(String name) {
        for (End end : ends) {
            if (end.peerName.equals(name)) {
                end.arrive(end::end);
            }
        }
    }

    /** This node's end of one connection. */
    private final class End implements FrameChannel {
        final Link link;
        final String peerName;
        volatile @Nullable End other;
        volatile boolean lost; // nothing arrives here any longer
        private final Runnable afterEnd;
        private long lastArrivalNanos = Long.MIN_VALUE; // guarded by this

        End(Link link, String peerName, Runnable afterEnd) {
            this.link = link;
            this.peerName = peerName;
            this.afterEnd = afterEnd;
            ends.add(this);
        }

        String name() {
            return address.name();
        }

        /** Runs work on this end's node after the network's delay, and after all that arrived before. */
        synchronized void arrive(Runnable work) {
            lastArrivalNanos = Math.max(lastArrivalNanos, now() + router.delayNanos(peerName, name()));
            runAt(lastArrivalNanos, () -> {
                if (!lost) {
                    work.run();
                }
            });
        }

        void end() {
            if (ends.remove(this)) {
                lost = true;
                link.detach(this);
                afterEnd.run();
            }
        }

        @Override
        public void execute(Runnable task) {
            runAt(now(), task);
        }

        @Override
        public void schedule(long delayMillis, Runnable task) {
            runAt(now() + TimeUnit.MILLISECONDS.toNanos(delayMillis), task);
        }

        @Override
        public boolean isNetworkThread() {
            return Thread.currentThread().equals(thread);
        }

        @Override
        public boolean isWritable() {
            return true;
        }

        @Override
        public ByteBuf allocate(int bytes) {
            return Unpooled.wrappedBuffer(new byte[bytes]).clear();
        }

        @Override
        public void write(ByteBuf frame) {
            End far = Objects.requireNonNull(other);
            far.arrive(() -> far.link.read(far, frame.skipBytes(Integer.BYTES))); // the length, which frames a stream
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            End far = other;
            if (far != null) {
                far.arrive(far::end);
            }
            execute(this::end);
        }
    }
}
