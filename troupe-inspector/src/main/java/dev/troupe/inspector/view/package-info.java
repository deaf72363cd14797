/** What each view of the page is told. The records become JSON, and each has a bounded size. */
@NullMarked
package dev.troupe.inspector.view;

import org.jspecify.annotations.NullMarked;
