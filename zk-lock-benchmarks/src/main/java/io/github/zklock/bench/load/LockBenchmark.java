package io.github.zklock.bench.load;

import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.ThreadParams;

/** The only JMH benchmark. {@link Cell} runs it inside this JVM, and decides what its threads call. */
@State(Scope.Thread)
public class LockBenchmark {

    /** The caller for each thread number. Static, because JMH constructs its own states. */
    static volatile List<Caller> callers = List.of();

    private Caller caller;
    private AutoCloseable entered;

    @Setup(Level.Iteration)
    public void enter(ThreadParams thread) throws Exception {
        caller = callers.get(thread.getThreadIndex());
        entered = caller.enter();
    }

    @Benchmark
    public void call() throws Exception {
        caller.call();
    }

    @TearDown(Level.Iteration)
    public void leave() throws Exception {
        entered.close();
    }
}
