package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Overflow;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.durable.Durable;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.durable.StoreException;
import dev.troupe.workflow.Workflows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.DoubleSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gives Prometheus's own {@code promtool} the shipped rules, and two scrapes: of a healthy system and of a sick one. */
class AlertRulesTest extends Observed {
    private static final Path RULES = Path.of("../docs/alerts.yml").toAbsolutePath();
    private static final String FIRED =
            "count by (alertname) (max_over_time(ALERTS{alertstate=\"firing\"}[2h])) > bool 0";

    private final Scrape scrape = new Scrape();
    private final AtomicBoolean sick = new AtomicBoolean();
    private final CountDownLatch over = new CountDownLatch(1);

    private static List<String> alerts() throws IOException {
        return Pattern.compile("- alert: (\\w+)")
                .matcher(Files.readString(RULES))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    @Test
    void theRunbookHasASectionForEachAlert() throws IOException {
        assertThat(Files.readAllLines(RULES.resolveSibling("runbook.md")))
                .filteredOn(line -> line.startsWith("## "))
                .containsExactlyElementsOf(alerts().stream().map("## "::concat).toList());
    }

    @Test
    void noAlertFiresWhileAllIsWellAndEachFiresForItsFault(@TempDir Path directory) throws Exception {
        ActorMetrics.attach(system, scrape.registry);
        Durable durable = Durable.open(system, Store.sqlite(directory.resolve("shop.db")));
        var accounts = durable.entities(Account.TYPE);
        var checkout = Workflows.register(durable, "checkout", String.class, String.class, (_, order) -> {
            throw new NullPointerException("a planned bug");
        });
        durable.projectOnDisk("totals", Account.TYPE, Long.class, _ -> {
            throw new IllegalStateException("a planned stall");
        });
        // These take many minutes, or a dead database, to arise for real.
        standIn(StoreGauge.Kind.PROJECTION_LAG, "old", () -> 600);
        standIn(StoreGauge.Kind.LIMIT_WAITING, "payments", () -> 5000);
        standIn(StoreGauge.Kind.STORED_MAIL, "unreadable", () -> {
            throw new StoreException("a planned outage");
        });
        Pid<Job> worker = system.spawn(Props.of(Worker::new).mailbox(1).overflow(Overflow.REJECT));
        in(worker, _ -> "started");
        assertThat(scrape.sum("troupe_workflow_runs_total", "outcome=stuck")).isZero();
        assertThat(scrape.sum("troupe_workflow_open", "workflow=checkout", "state=stuck"))
                .isZero();
        assertThat(scrape.sum("troupe_projection_lag_seconds", "projection=totals"))
                .isZero();
        Map<String, String> healthy = series();

        sick.set(true);
        checkout.start("1", "tea");
        accounts.get("ann").tell(new Account.Poison());
        accounts.get("bob").ask(Account.Deposit::new);
        durable.client(EntityType.of("renamed", Account.Command.class, Long.class, Long.class, Account::new))
                .get("ann")
                .tell(new Account.Credit());
        Account.held = over;
        accounts.tellAll(IntStream.range(0, 1500)
                .mapToObj(_ -> Map.entry("slow", new Account.Hold()))
                .toList());
        IntStream.range(0, 101).forEach(_ -> system.spawn(Worker::new).tell(new Crash()));
        IntStream.range(0, 3).forEach(_ -> worker.tell(_ -> over.await()));
        SystemRuntime.of(system).mailContext().scheduler().liveness().broken("test", "a planned fault");
        try {
            eventually(() -> assertThat(List.of(
                            scrape.sum("troupe_workflow_open", "state=stuck"),
                            scrape.sum("troupe_stored_dead_letters", "type=accounts"),
                            scrape.sum("troupe_stored_mail", "type=accounts"),
                            scrape.sum("troupe_stored_unhosted", "type=renamed"),
                            scrape.sum("troupe_projection_stalled"),
                            scrape.sum("troupe_limit_waiting"),
                            scrape.sum("troupe_projection_lag_seconds", "projection=old"),
                            scrape.sum("troupe_store_unreadable"),
                            scrape.sum("troupe_actor_failures_total", "type=" + Worker.class.getName())))
                    .containsExactly(1.0, 1.0, 1500.0, 1.0, 1.0, 5000.0, 600.0, 1.0, 101.0));
            assertPromtoolPasses(Files.writeString(directory.resolve("test.yml"), promtoolTest(healthy, series())));
        } finally {
            over.countDown();
        }
    }

    private void standIn(StoreGauge.Kind kind, String name, DoubleSupplier whileSick) {
        var gauge = new StoreGauge(
                new StoreGauge.Id(kind, name, ""), () -> sick.get() ? whileSick.getAsDouble() : 0, () -> true);
        StoreGauges.of(SystemRuntime.of(system)).add(gauge, () -> false);
    }

    private Map<String, String> series() {
        return scrape.registry
                .scrape()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> line.substring(line.lastIndexOf(' ') + 1)));
    }

    /** The first scrape repeats for an hour, and then the second. */
    private static String promtoolTest(Map<String, String> healthy, Map<String, String> sick) throws IOException {
        var test = new StringBuilder("rule_files: ['" + RULES + "']\ntests:\n- interval: 1m\n  input_series:\n");
        sick.forEach((series, value) -> test.append("  - {series: '%s', values: '%s %s+0x60'}\n"
                .formatted(series, healthy.containsKey(series) ? healthy.get(series) + "+0x60" : "_x60", value)));
        test.append("  promql_expr_test:\n");
        test.append("  - {expr: '" + FIRED + "', eval_time: 59m, exp_samples: []}\n");
        test.append("  - expr: '" + FIRED + "'\n    eval_time: 119m\n    exp_samples:\n");
        alerts().forEach(alert -> test.append("    - {labels: '{alertname=\"" + alert + "\"}', value: 1}\n"));
        return test.toString();
    }

    private static void assertPromtoolPasses(Path test) throws IOException, InterruptedException {
        String promtool = Objects.requireNonNullElse(System.getenv("TROUPE_PROMTOOL"), "promtool");
        Process process = new ProcessBuilder(promtool, "test", "rules", test.toString())
                .redirectErrorStream(true)
                .start();
        try (var output = process.inputReader()) {
            String report = output.readAllAsString();
            assertThat(process.waitFor()).as(report).isZero();
        }
    }
}
