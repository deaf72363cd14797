/** What the test kit watches for: dead letters, crashes and messages that change. */
@NullMarked
package dev.troupe.testkit.check;

import org.jspecify.annotations.NullMarked;
