package io.github.zklock.aop.result;

import io.github.zklock.engine.runtime.Futures;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.util.context.Context;

/**
 * Passes a publisher's elements to a sink, and its end to a consumer. Reactor throws a {@link LinkageError} or the like
 * at whoever subscribes or requests, who here is not the caller, so that too becomes an end.
 */
final class Relay extends BaseSubscriber<Object> {

    private final FluxSink<Object> sink;
    private final Consumer<@Nullable Throwable> ended;

    Relay(FluxSink<Object> sink, Consumer<@Nullable Throwable> ended) {
        this.sink = sink;
        this.ended = ended;
    }

    /** Like {@code source}, but signals the errors that it would throw. */
    static Flux<Object> of(Flux<Object> source) {
        return Flux.create(sink -> {
            Relay relay = new Relay(sink, failure -> end(sink, failure));
            sink.onCancel(relay);
            relay.follow(source);
        });
    }

    static void end(FluxSink<Object> sink, @Nullable Throwable failure) {
        if (failure == null) {
            sink.complete();
        } else if (!sink.isCancelled()) {
            sink.error(Futures.unwrap(failure));
        }
    }

    void follow(Flux<Object> source) {
        guarded(() -> source.subscribe(this));
    }

    @Override
    public Context currentContext() {
        return Context.of(sink.contextView());
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        sink.onRequest(count -> guarded(() -> request(count)));
    }

    @Override
    protected void hookOnNext(Object element) {
        sink.next(element);
    }

    @Override
    protected void hookOnComplete() {
        ended.accept(null);
    }

    @Override
    protected void hookOnError(Throwable failure) {
        ended.accept(failure);
    }

    private void guarded(Runnable step) {
        try {
            step.run();
        } catch (Throwable fatal) {
            cancel();
            ended.accept(fatal);
        }
    }
}
