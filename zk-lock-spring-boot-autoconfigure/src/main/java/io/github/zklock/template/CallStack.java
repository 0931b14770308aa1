package io.github.zklock.template;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a call came from. Coroutines, the JDK's pools and message listeners do not say when one task ends and the next
 * begins, so there only the stack tells a stranger from the holder. Recording it is cheap; it is read only on re-entry.
 */
final class CallStack {

    private static final String COROUTINE = "kotlin.coroutines.jvm.internal.BaseContinuationImpl.resumeWith";
    private static final String WATCHED_TASK = TaskScope.class.getName() + ".run";

    /** Methods that run one task or message after another on a thread. */
    private static final Set<String> DISPATCHERS = Set.of(
            "java.util.concurrent.ThreadPoolExecutor.runWorker",
            "java.util.concurrent.ForkJoinTask.doExec",
            "java.util.TimerThread.mainLoop",
            "io.netty.util.concurrent.AbstractEventExecutor.runTask",
            "org.quartz.core.JobRunShell.run",
            "org.springframework.messaging.handler.invocation.InvocableHandlerMethod.doInvoke");

    /** Packages whose frames lie between a dispatcher and the task's own code. */
    private static final List<String> PLUMBING =
            List.of("java.", "jdk.", "io.micrometer.", "io.netty.", "kotlin.", "reactor.", "org.springframework.");

    private final Throwable recorded = new Throwable();
    private @Nullable List<StackTraceElement> frames;
    private boolean inCoroutine;

    /** The index of the task's own first frame; negative where there is no dispatcher to doubt. */
    private int entry = -1;

    boolean isInCoroutine() {
        read();
        return inCoroutine;
    }

    /**
     * Whether {@code later}, a call on the same thread, may belong to another task: it entered at another method, or it
     * is this very call again.
     */
    boolean mayHaveEndedBefore(CallStack later) {
        List<StackTraceElement> own = read();
        if (entry < 0) {
            return false;
        }
        List<StackTraceElement> other = later.read();
        return other.size() <= entry
                || !own.subList(0, entry).equals(other.subList(0, entry))
                || !methodOf(own.get(entry)).equals(methodOf(other.get(entry)))
                || own.equals(other);
    }

    /** Whether {@link #mayHaveEndedBefore} can be true, so that it is worth recording the later call. */
    boolean isDispatched() {
        read();
        return entry >= 0;
    }

    /** Outermost first. */
    private List<StackTraceElement> read() {
        if (frames == null) {
            frames = Arrays.asList(recorded.getStackTrace());
            Collections.reverse(frames);
            findTask(frames);
        }
        return frames;
    }

    private void findTask(List<StackTraceElement> stack) {
        for (int i = stack.size() - 1; i >= 0; i--) {
            String method = methodOf(stack.get(i));
            inCoroutine = method.equals(COROUTINE);
            if (inCoroutine || method.equals(WATCHED_TASK)) {
                return;
            }
            if (DISPATCHERS.contains(method)) {
                entry = i + 1;
                while (PLUMBING.stream().anyMatch(stack.get(entry).getClassName()::startsWith)) {
                    entry++;
                }
                return;
            }
        }
    }

    private static String methodOf(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName();
    }
}
