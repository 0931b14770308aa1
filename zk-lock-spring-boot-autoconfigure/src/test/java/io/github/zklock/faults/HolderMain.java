package io.github.zklock.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.zklock.HeldLock;
import io.github.zklock.testbed.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;

/** A process that occupies every kind of lock, and then answers the commands on its input. */
public final class HolderMain {

    static final String HOLDING = "@holding";
    static final String ANSWER = "@answer";

    private HolderMain() {}

    static ChildJvm.Builder command(String connectString, Duration session) {
        return ChildJvm.of(HolderMain.class).quietLogging().args(connectString, session.toString());
    }

    static String ask(ChildJvm holder, String command) {
        holder.send(command);
        return holder.awaitLine(ANSWER);
    }

    public static void main(String[] args) throws IOException {
        Client client = Client.connect(args[0], Duration.parse(args[1]));
        List<HeldLock> holds = Kind.occupyAll(client);
        System.out.println(HOLDING);
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String command = commands.readLine(); command != null; command = commands.readLine()) {
            Object answer = switch (command) {
                case "clock" -> System.currentTimeMillis();
                case "held" -> holds.stream().filter(HeldLock::isHeld).count() + " of " + holds.size();
                case "wait" -> Punctuality.time(() -> waitTwoSeconds(client));
                default -> throw new IllegalArgumentException(command);
            };
            System.out.println(ANSWER + " " + answer);
        }
    }

    private static void waitTwoSeconds(Client client) {
        System.out.println("@waiting");
        client.locks().tryAcquire(Kind.EXCLUSIVE.key(), Duration.ofSeconds(2)).ifPresent(hold -> {
            throw new IllegalStateException("Granted a key that is held.");
        });
    }
}
