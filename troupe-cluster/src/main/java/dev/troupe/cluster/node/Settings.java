package dev.troupe.cluster.node;

import java.net.SocketAddress;
import java.time.Duration;

/** What {@code Cluster.Builder} collects. */
public record Settings(
        SocketAddress listen, SocketAddress advertise, Duration lease, Duration handoffTimeout, boolean closeOnExit) {}
