package dev.troupe.cluster.remote;

import dev.troupe.Pid;
import dev.troupe.Topic;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.FanOut;
import dev.troupe.core.spi.mail.LocalTopic;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A topic across the cluster. Each node keeps its own subscribers, and a message goes once to every node. So a
 * subscription counts from the moment that it is made, with nothing to spread first.
 *
 * @param <T> the messages
 */
final class SharedTopic<T> implements Topic<T> {
    private final Exchange exchange;
    private final LocalTopic<T> subscribers;
    private final Format format;

    SharedTopic(Exchange exchange, LocalTopic<T> subscribers, Format format) {
        this.exchange = exchange;
        this.subscribers = subscribers;
        this.format = format;
    }

    /** Returns where the messages of other nodes go. */
    LaneEndpoint.Recipient recipient() {
        return new LaneEndpoint.Recipient(new Fan(false), format);
    }

    @Override
    public void subscribe(Pid<? super T> pid) {
        subscribers.subscribe(pid);
    }

    @Override
    public void unsubscribe(Pid<?> pid) {
        subscribers.unsubscribe(pid);
    }

    @Override
    public void publish(T message) {
        new Fan(true).tell(message, Duration.ZERO);
    }

    @Override
    public String toString() {
        return subscribers.toString();
    }

    /** Copies a message to the subscribers, and to the other nodes if it was published on this one. */
    private final class Fan extends Target<T> {
        private final boolean toOtherNodes;

        Fan(boolean toOtherNodes) {
            this.toOtherNodes = toOtherNodes;
        }

        @Override
        public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
            var targets = new ArrayList<Target<?>>();
            for (long node : toOtherNodes ? exchange.sessions().nodes() : List.<Long>of()) {
                targets.add(new RemotePid<>(exchange, node, SharedTopics.key(subscribers.name()), this::path, format));
            }
            targets.addAll(subscribers.targets());
            return targets.isEmpty()
                    || FanOut.send(
                            envelope, targets, mailContext(), (to, copy) -> to.deliver(copy, to.noWait(), context));
        }

        @Override
        public String path() {
            return "/topic/" + Paths.segment(subscribers.name());
        }

        @Override
        public MailContext mailContext() {
            return exchange.mailContext();
        }

        @Override
        public void stop(boolean afterMail, Watcher watcher) {
            watcher.stopped(null);
        }

        @Override
        public Runnable watch(Watcher watcher) {
            return () -> {};
        }

        @Override
        public int backlog() {
            return 0;
        }

        @Override
        public boolean isClosed() {
            return false;
        }
    }
}
