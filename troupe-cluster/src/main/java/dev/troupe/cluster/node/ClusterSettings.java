package dev.troupe.cluster.node;

import java.net.SocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What {@code Cluster.Builder} collects. */
public record ClusterSettings(
        SocketAddress listen,
        @Nullable SocketAddress advertise,
        Duration lease,
        Duration handoffTimeout,
        boolean closeOnExit) {}
