/** Two processes on loopback: Troupe with TLS beside Pekko Artery and Cluster Sharding without it. */
package dev.troupe.benchmarks.cluster;
