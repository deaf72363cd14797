/** Serves the page and its data, to those who may see them. */
@NullMarked
package dev.troupe.inspector.web;

import org.jspecify.annotations.NullMarked;
