package io.github.zklock.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A JVM on this one's class path, which can be killed, stopped and resumed, and which dies with this one. */
public final class ChildJvm implements AutoCloseable {

    /** Options for a JVM that starts quickly and stays small. */
    public static final List<String> FRUGAL =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m");

    private static final int LINES_KEPT = 2000;

    private static final Set<Process> running = ConcurrentHashMap.newKeySet();

    static {
        // A stopped child cannot see for itself that its parent has gone.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> running.forEach(Process::destroyForcibly)));
    }

    private final String name;
    private final Process process;
    private final Deque<String> recent = new ArrayDeque<>();
    private final Deque<String> unread = new ArrayDeque<>();
    private volatile boolean outputEnded;

    private ChildJvm(String name, Process process, Consumer<String> listener) {
        this.name = name;
        this.process = process;
        running.add(process);
        Daemons.start("output-" + process.pid(), () -> readOutput(listener));
    }

    /** Describes a JVM that runs {@code mainClass}. */
    public static Builder of(Class<?> mainClass) {
        return new Builder(mainClass.getName());
    }

    /** Describes a JVM whose main class is only on its own {@link Builder#classPath class path}. */
    public static Builder of(String mainClass) {
        return new Builder(mainClass);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Writes a line to the child's standard input. */
    public void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(describe("takes no input"), e);
        }
    }

    /** Skips output up to the next line that contains {@code marker}, and returns what follows the marker, trimmed. */
    public String awaitLine(String marker) {
        return Patience.find(
                Patience.FOR_A_PROCESS,
                () -> {
                    boolean ended = outputEnded;
                    Optional<String> rest = skipTo(marker);
                    if (ended && rest.isEmpty()) {
                        throw new IllegalStateException(describe("ended before it printed \"" + marker + "\""));
                    }
                    return rest;
                },
                () -> describe("did not print \"" + marker + "\""));
    }

    /** Waits for the child to end by itself, and returns its exit code. */
    public int awaitExit(Duration limit) {
        return Patience.find(
                limit,
                () -> outputEnded && !process.isAlive() ? Optional.of(process.exitValue()) : Optional.empty(),
                () -> describe("did not end within " + limit));
    }

    /** The latest lines of standard output and error. */
    public synchronized String output() {
        return String.join("\n", recent);
    }

    /** Freezes the process with SIGSTOP. */
    public void stop() {
        signal("STOP");
    }

    /** Lets a stopped process go on, with SIGCONT. */
    public void resume() {
        signal("CONT");
    }

    /** Asks for an orderly shutdown with SIGTERM, and returns at once. */
    public void terminate() {
        process.toHandle().destroy();
    }

    /** {@code kill -9}; returns when the process is gone. */
    public void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
        running.remove(process);
    }

    @Override
    public void close() {
        kill();
    }

    private void signal(String signal) {
        if (!process.isAlive()) {
            throw new IllegalStateException(describe("has ended"));
        }
        // The shell's own kill: small images have no /bin/kill.
        Process kill = launch(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + pid()));
        if (kill.onExit().join().exitValue() != 0) {
            throw new IllegalStateException(describe("did not take SIG" + signal));
        }
    }

    private void readOutput(Consumer<String> listener) {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                keep(line);
                listener.accept(line);
            }
        } catch (IOException e) {
            keep("The output broke off: " + e);
        } finally {
            outputEnded = true;
        }
    }

    private synchronized void keep(String line) {
        for (Deque<String> lines : List.of(recent, unread)) {
            if (lines.size() == LINES_KEPT) {
                lines.removeFirst();
            }
            lines.addLast(line);
        }
    }

    private synchronized Optional<String> skipTo(String marker) {
        for (String line = unread.poll(); line != null; line = unread.poll()) {
            int at = line.indexOf(marker);
            if (at >= 0) {
                return Optional.of(line.substring(at + marker.length()).strip());
            }
        }
        return Optional.empty();
    }

    private String describe(String what) {
        return name + " (pid " + pid() + ") " + what + ". Its output:\n" + output();
    }

    private static Process launch(ProcessBuilder command) {
        try {
            return command.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** How to start a child. It can be started many times. */
    public static final class Builder {

        private final String mainClass;
        private final List<String> args = new ArrayList<>();
        private final List<String> properties = new ArrayList<>();
        private final Map<String, String> environment = new HashMap<>();
        private List<String> jvmOptions = FRUGAL;
        private String classPath = System.getProperty("java.class.path");
        private Consumer<String> listener = line -> {};

        private Builder(String mainClass) {
            this.mainClass = mainClass;
        }

        /** Adds arguments for the main method. */
        public Builder args(String... args) {
            this.args.addAll(List.of(args));
            return this;
        }

        /** Replaces {@link #FRUGAL}. */
        public Builder jvmOptions(List<String> jvmOptions) {
            this.jvmOptions = List.copyOf(jvmOptions);
            return this;
        }

        /** Replaces this JVM's class path. It must include the testbed's own classes. */
        public Builder classPath(String classPath) {
            this.classPath = classPath;
            return this;
        }

        /** Sets a system property. */
        public Builder property(String name, String value) {
            properties.add("-D" + name + "=" + value);
            return this;
        }

        /** Sets an environment variable. */
        public Builder environment(String name, String value) {
            environment.put(name, value);
            return this;
        }

        /** Has Logback print only warnings; outside Spring Boot it would print everything. */
        public Builder quietLogging() {
            return property("logback.configurationFile", "io/github/zklock/testbed/quiet-logback.xml");
        }

        /** Passes each line of output to {@code listener}, on another thread. */
        public Builder onLine(Consumer<String> listener) {
            this.listener = listener;
            return this;
        }

        /** Starts the process, and returns at once. */
        public ChildJvm start() {
            List<String> command = new ArrayList<>();
            command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(jvmOptions);
            command.addAll(properties);
            command.addAll(List.of("-cp", classPath, ChildMain.class.getName()));
            command.addAll(List.of(Long.toString(ProcessHandle.current().pid()), mainClass));
            command.addAll(args);
            ProcessBuilder process = new ProcessBuilder(command).redirectErrorStream(true);
            process.environment().putAll(environment);
            return new ChildJvm(mainClass, launch(process), listener);
        }
    }
}
