/** A bank on three nodes, one of which is killed. */
package dev.troupe.examples.cluster;
