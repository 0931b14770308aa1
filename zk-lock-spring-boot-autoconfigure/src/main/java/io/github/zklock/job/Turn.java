package io.github.zklock.job;

import io.github.zklock.HeldLock;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** A call's right to run its body, for as long as it has a lock. */
interface Turn {

    HeldLock lock();

    /** Gives up the lock. The future may fail with its loss. */
    CompletableFuture<Void> end(boolean succeeded);

    /** Runs the body on this thread, waits for a future that it returns, and ends. */
    default @Nullable Object around(MethodInvocation call) throws Throwable {
        boolean succeeded = false;
        try (HeldLock.Scope scope = lock().makeCurrent()) {
            Object result = call.proceed();
            succeeded = endsWell(result);
            return result;
        } finally {
            await(end(succeeded));
        }
    }

    /** Waits for a future of {@link #end}, and throws its failure as it is. */
    static void await(CompletableFuture<Void> end) {
        try {
            end.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Deaf to interrupts, since the work would go on. */
    private static boolean endsWell(@Nullable Object result) {
        if (!((result instanceof CompletionStage<?> stage ? stage.toCompletableFuture() : result)
                instanceof Future<?> work)) {
            return true;
        }
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    work.get();
                    return true;
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } catch (ExecutionException | CancellationException seenByTheCaller) {
            return false;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
