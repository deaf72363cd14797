/** What the demos share to put on their show: a report, callers, a second process and a scratch folder. */
package dev.troupe.examples.console;
