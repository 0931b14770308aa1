package io.github.zklock.testbed;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The entry point of a {@link ChildJvm}: runs the real main class, and halts when the parent is gone. */
final class ChildMain {

    private ChildMain() {}

    /** Takes the parent's pid, the main class, and that class's arguments. */
    public static void main(String[] args) throws ReflectiveOperationException {
        haltWithoutParent(Long.parseLong(args[0]));
        Method main = Class.forName(args[1]).getMethod("main", String[].class);
        main.setAccessible(true);
        main.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The watch lasts as long as the process.
    private static void haltWithoutParent(long parent) {
        Runnable check = () -> {
            if (ProcessHandle.current().parent().filter(p -> p.pid() == parent).isEmpty()) {
                Runtime.getRuntime().halt(1);
            }
        };
        Executors.newSingleThreadScheduledExecutor(task -> Daemons.create("parent-watch", task))
                .scheduleWithFixedDelay(check, 0, 500, TimeUnit.MILLISECONDS);
    }
}
