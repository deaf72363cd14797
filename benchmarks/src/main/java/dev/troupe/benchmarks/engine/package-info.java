/**
 * One small actor API over both Troupe and Pekko Typed, so that a workload is written once. Each side pays the same for
 * it: one wrapper per actor, address and reply, and one forwarding call per message. A fork loads one side only, so the
 * JIT inlines those calls.
 */
package dev.troupe.benchmarks.engine;
