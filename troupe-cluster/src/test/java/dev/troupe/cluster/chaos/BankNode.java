package dev.troupe.cluster.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.testing.Account;
import dev.troupe.cluster.testing.Account.Books;
import dev.troupe.cluster.testing.Account.Command;
import dev.troupe.durable.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A host of accounts, in a JVM of its own, with default settings. */
final class BankNode {
    private BankNode() {}

    static Account.Order order(String sender, int account) {
        return new Account.Order(sender, account, Load.id(0), 1);
    }

    /** Takes a name, the database, and the ports to listen on and to advertise. */
    static void main(String[] arguments) throws IOException {
        var loopback = InetAddress.getLoopbackAddress();
        var cluster = Cluster.builder(
                        ActorSystem.create(arguments[0]),
                        Store.postgres(arguments[1]),
                        new InetSocketAddress(loopback, Integer.parseInt(arguments[2])))
                .advertise(new InetSocketAddress(loopback, Integer.parseInt(arguments[3])))
                .join();
        var accounts = cluster.durable().entities(Account.TYPE);
        System.out.println("ready");

        // For each line, it reads and then writes every account at once, and prints the versions that it has read.
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            String sender = line;
            var versions = IntStream.range(0, Load.ACCOUNTS)
                    .mapToObj(number -> CompletableFuture.supplyAsync(
                            () -> {
                                var account = accounts.get(Load.id(number));
                                Books read = insist(account, Account.Read::new);
                                insist(
                                        account.withId(sender),
                                        reply -> new Account.Transfer(order(sender, number), reply));
                                return Long.toString(read.version());
                            },
                            Thread::startVirtualThread))
                    .toList();
            System.out.println(
                    "versions " + versions.stream().map(CompletableFuture::join).collect(Collectors.joining(" ")));
        }
    }

    private static Books insist(Pid<Command> account, Function<Reply<Books>, Command> request) {
        for (int attempt = 1; ; attempt++) {
            try {
                return account.ask(request);
            } catch (AskException e) {
                if (attempt == 100) {
                    throw e;
                }
            }
        }
    }
}
