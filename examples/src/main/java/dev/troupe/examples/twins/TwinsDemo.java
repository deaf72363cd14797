package dev.troupe.examples.twins;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.Store;
import dev.troupe.examples.console.Inspection;
import dev.troupe.examples.console.Report;
import dev.troupe.examples.console.Scratch;
import dev.troupe.fixtures.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Feeds device twins through a sink, kills the process half-way, replays the feed, and audits states and index. */
@Command(
        name = "twins",
        description = "Device twins fed through a sink, with a kill -9 half-way and a query by status.",
        showDefaultValues = true)
public final class TwinsDemo implements Callable<Integer> {
    private static final int PAGE = 1000;

    @Option(names = "--devices", description = "Devices in all.")
    private int devices = 100_000;

    @Mixin
    private final Inspection inspection = new Inspection();

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    private CommandSpec command;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (devices < 100) {
            throw new ParameterException(command.commandLine(), "--devices must be at least 100.");
        }
        var report = new Report(command.commandLine().getOut());
        report.print(
                "%,d devices send %d readings each, and every commit is synced.%n", devices, Gateway.READINGS_EACH);
        try (var scratch = new Scratch()) {
            int offset = 0;
            try (var first = gateway(scratch, offset)) {
                while (offset < devices * Gateway.READINGS_EACH / 2) {
                    offset = Integer.parseInt(first.await(Gateway.FLUSHED));
                }
                first.kill();
                report.print("kill -9 %d, after %,d readings.", first.pid(), offset);
            }
            int replayed = offset - offset / 10;
            report.print("A new process replays the feed from reading %,d, so some come twice.", replayed);
            try (var second = gateway(scratch, replayed)) {
                while (offset < 9L * devices * Gateway.READINGS_EACH / 10) {
                    offset = Integer.parseInt(second.await(Gateway.FLUSHED));
                }
                int status = second.awaitExit();
                if (status != 0) {
                    report.fail("The new process ended with status " + status);
                }
            }
            return audit(report, scratch.store());
        }
    }

    private ChildJvm gateway(Scratch scratch, int offset) {
        return ChildJvm.start(
                Gateway.class, scratch.store().toString(), Integer.toString(devices), Integer.toString(offset));
    }

    private int audit(Report report, Path store) throws InterruptedException {
        try (var system = ActorSystem.create("audit")) {
            inspection.open(system);
            DurableEntities<Device.Message> twins =
                    Durable.open(system, Store.sqlite(store)).entities(Device.TYPE);
            Set<String> hot = new HashSet<>();
            int right = 0;
            for (int from = 0; from < devices; from += PAGE) {
                List<CompletableFuture<Device.Twin>> page = IntStream.range(from, Math.min(devices, from + PAGE))
                        .mapToObj(n -> twins.get(Gateway.device(n)).askAsync(Device.Get::new))
                        .toList();
                for (int n = from; n < from + page.size(); n++) {
                    var expected = new Device.Twin(
                            Gateway.celsiusAt(devices * (Gateway.READINGS_EACH - 1) + n), Gateway.READINGS_EACH);
                    right += page.get(n - from).join().equals(expected) ? 1 : 0;
                    if (expected.status().equals("hot")) {
                        hot.add(Gateway.device(n));
                    }
                }
            }
            report.check("twins have their last reading, and had each reading once", right, devices);
            List<String> found = new ArrayList<>();
            for (List<String> page = twins.find("status", "hot", "", PAGE);
                    !page.isEmpty();
                    page = twins.find("status", "hot", page.getLast(), PAGE)) {
                found.addAll(page);
            }
            report.check(
                    "hot devices are found by their status",
                    found.stream().filter(hot::contains).count(),
                    hot.size());
            report.check("is the index's count of them", twins.count("status", "hot"), hot.size());
            inspection.hold();
        }
        return report.conclude("Every reading took effect exactly once.");
    }
}
