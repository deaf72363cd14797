/** Work that starts in an application's own transaction. */
package dev.troupe.benchmarks.transaction;
