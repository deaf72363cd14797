/** What the runtime knows of an entity type: its code, its codecs and its settings. */
@NullMarked
package dev.troupe.durable.type;

import org.jspecify.annotations.NullMarked;
