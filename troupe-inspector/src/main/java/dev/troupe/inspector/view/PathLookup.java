package dev.troupe.inspector.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a path leads into the tree of live actors.
 *
 * @param line the actors on the way, from the top down
 * @param actor the one at the path
 * @param below the children of that actor, or the entities or top-level actors at the path
 */
record PathLookup(
        List<LocalActor<?>> line,
        @Nullable LocalActor<?> actor,
        @Nullable ActorGroup below) {

    static PathLookup of(SystemRuntime systemRuntime, String path) {
        ActorGroup family = null;
        for (ActorGroup top : systemRuntime.families()) { // "/user" comes first
            family = (path + "/").startsWith(top.path() + "/") ? top : family;
        }
        var line = new ArrayList<LocalActor<?>>();
        LocalActor<?> actor = null;
        if (family != null && !path.equals(family.path())) {
            for (String segment : path.substring(family.path().length() + 1).split("/", -1)) {
                actor = family == null ? null : member(family, name(segment));
                family = actor == null ? null : actor.children();
                if (actor != null) {
                    line.add(actor);
                }
            }
        }
        return new PathLookup(line, actor, family);
    }

    /** Returns the name or id that a path's segment stands for. One that is half typed stands for itself. */
    static String name(String segment) {
        try {
            return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException unfinishedEscape) {
            return segment;
        }
    }

    private static @Nullable LocalActor<?> member(ActorGroup family, String name) {
        LocalActor<?> named = family.find(name);
        if (named != null || !name.startsWith("$")) {
            return named;
        }
        var found = new ArrayList<LocalActor<?>>(); // generated names are in no index
        family.visit(actor -> actor.isRetired() || !(actor.name().equals(name) && found.add(actor)));
        return found.isEmpty() ? null : found.getFirst();
    }
}
