package dev.troupe.inspector.view;

import static java.util.stream.Collectors.joining;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.inspector.watch.Recording;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The open branches of the supervision tree as a list of lines, and all that is known of the chosen actor. */
record ActorsView(List<Line> rows, @Nullable Detail detail) {
    private static final int SIBLINGS = 100;
    private static final int LINES = 2000;
    private static final int DEPTH = 100;
    private static final int RECENT = 12;
    private static final int STACK_SAMPLES = 7;
    private static final long STACK_PAUSE_NANOS = 7_000_000;

    /** An actor; a type of entities, which has no {@code actor}; or a stand-in for {@code more} siblings. */
    record Line(
            int depth, String path, String name, Rows.@Nullable Actor actor, int children, boolean open, int more) {}

    record Detail(
            String path,
            Rows.@Nullable Actor actor,
            Rows.@Nullable Turn turn,
            @Nullable String frames,
            @Nullable String ownLine,
            @Nullable StoredEntityView stored,
            @Nullable String storeError,
            List<Rows.Turn> turns,
            List<Rows.Crash> crashes,
            List<Rows.Letter> deadLetters) {}

    static ActorsView of(ViewContext context, RequestParameters query) {
        String path = query.get("actor");
        PathLookup chosen = PathLookup.of(context.systemRuntime, path);
        var open = new HashSet<>(query.all("open"));
        if (open.isEmpty()) {
            for (int end = path.length(); end > 0; end = path.lastIndexOf('/', end - 1)) {
                open.add(path.substring(0, end));
            }
        }
        return new ActorsView(
                new Outline(open, chosen.line()).of(context.systemRuntime),
                path.isEmpty() ? null : detail(context, path, chosen.actor(), query.number("after")));
    }

    private static Detail detail(ViewContext context, String path, @Nullable LocalActor<?> actor, long skippedEvents) {
        Optional<Recording.Running> turn = context.running.stream()
                .filter(each -> each.turn().actor().equals(actor))
                .findFirst();
        Optional<StackTraceElement[]> stack = actor == null ? Optional.empty() : usualStack(context, actor);
        StoredEntityView stored = null;
        String storeError = null;
        try {
            if (context.hasStore() && StoredEntityView.isDurable(context, path)) {
                stored = context.readStore(() -> StoredEntityView.of(context, path, skippedEvents));
            }
        } catch (RequestRefusedException e) {
            storeError = e.getMessage();
        }
        return new Detail(
                path,
                actor == null ? null : Rows.Actor.of(actor),
                turn.map(context::row).orElse(null),
                stack.map(frames -> Arrays.stream(frames)
                                .map(frame -> "\tat " + frame)
                                .collect(joining("\n")))
                        .orElse(null),
                stack.map(ApplicationFrames::innermost).orElse(null),
                stored,
                storeError,
                context.turns(sample -> sample.actor().equals(actor), RECENT),
                context.crashes(crash -> crash.path().equals(path), RECENT),
                context.deadLetters(letter -> letter.target().equals(path), RECENT));
    }

    /** Samples the actor's stack a few times, and returns one at the line of its own code that was met most often. */
    private static Optional<StackTraceElement[]> usualStack(ViewContext context, LocalActor<?> actor) {
        var byLine = new HashMap<String, List<StackTraceElement[]>>();
        for (int sample = 0; sample < STACK_SAMPLES && !actor.isIdle(); sample++) {
            for (ThreadContext turn : context.systemRuntime.mailContext().turns()) {
                Envelope running = turn.envelope();
                if (running != null && running.receiver().equals(actor)) {
                    StackTraceElement[] frames = turn.thread().getStackTrace();
                    if (running.equals(turn.envelope())) { // or else the thread has gone on to another turn
                        byLine.computeIfAbsent(ApplicationFrames.innermost(frames), _ -> new ArrayList<>())
                                .add(frames);
                    }
                }
            }
            LockSupport.parkNanos(STACK_PAUSE_NANOS);
        }
        return byLine.values().stream().max(Comparator.comparingInt(List::size)).map(List::getFirst);
    }

    private static final class Outline {
        /** Puts "u9" before "u10". */
        private static final Comparator<LocalActor<?>> BY_NAME = Comparator.<LocalActor<?>, String>comparing(
                        cell -> cell.name().replaceFirst("\\d{1,18}$", ""))
                .thenComparingInt(cell -> cell.name().length())
                .thenComparing(LocalActor::name);

        private final Set<String> open;
        private final List<LocalActor<?>> chosen;
        private final List<Line> lines = new ArrayList<>();

        Outline(Set<String> open, List<LocalActor<?>> chosen) {
            this.open = open;
            this.chosen = chosen;
        }

        List<Line> of(SystemRuntime systemRuntime) {
            systemRuntime.families().stream()
                    .filter(family -> !family.equals(systemRuntime.root()))
                    .sorted(Comparator.comparing(ActorGroup::path))
                    .forEach(type -> add(0, type.path(), null, type));
            addMembers(0, systemRuntime.root());
            return lines;
        }

        private void add(int depth, String path, @Nullable LocalActor<?> cell, @Nullable ActorGroup below) {
            int children = below == null ? 0 : below.size();
            boolean isOpen = children > 0 && open.contains(path);
            String name = DisplayText.clip(path.substring(path.lastIndexOf('/') + 1));
            lines.add(new Line(
                    depth,
                    DisplayText.clip(path),
                    name,
                    cell == null ? null : Rows.Actor.of(cell),
                    children,
                    isOpen,
                    0));
            if (below != null && isOpen) {
                addMembers(depth + 1, below);
            }
        }

        /** Adds the newest members, and the one on the way to the chosen actor. */
        private void addMembers(int depth, ActorGroup family) {
            String path = family.path();
            var shown = new LinkedHashSet<>(family.members(lines.size() < LINES && depth < DEPTH ? SIBLINGS : 0));
            chosen.stream()
                    .limit(DEPTH)
                    .filter(cell -> cell.path().equals(path + "/" + Paths.segment(cell.name())))
                    .forEach(shown::add);
            int more = family.size() - shown.size();
            shown.stream().sorted(BY_NAME).forEach(cell -> add(depth, cell.path(), cell, cell.children()));
            if (more > 0) {
                lines.add(new Line(depth, DisplayText.clip(path), "", null, 0, false, more));
            }
        }
    }
}
