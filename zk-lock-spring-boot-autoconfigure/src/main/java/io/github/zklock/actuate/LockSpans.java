package io.github.zklock.actuate;

import io.github.zklock.LockRequest;
import io.github.zklock.template.LockObserver;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;

/**
 * Shows a wait as a child of the caller's span. It uses the tracer directly: an {@code Observation} would cost every
 * call more than a hand-over does, sampled or not.
 */
final class LockSpans implements LockObserver {

    private final Tracer tracer;
    private final LockObserver next;

    LockSpans(Tracer tracer, LockObserver next) {
        this.tracer = tracer;
        this.next = next;
    }

    @Override
    public Call start(LockRequest request) {
        Call call = next.start(request);
        Span parent = tracer.currentSpan();
        if (parent == null || parent.isNoop()) {
            return call;
        }
        Span span = tracer.nextSpan().name("zklock wait").tag("name", request.name());
        return new TracedCall(span.start(), call);
    }

    private record TracedCall(Span span, Call next) implements Call {

        @Override
        public void acquired() {
            end(Outcome.ACQUIRED);
            next.acquired();
        }

        @Override
        public void failed(Throwable error) {
            // The error itself stays off the span, because its message has the key.
            end(Outcome.of(error));
            next.failed(error);
        }

        @Override
        public void lost() {
            next.lost();
        }

        @Override
        public void released() {
            next.released();
        }

        private void end(Outcome outcome) {
            span.tag("outcome", outcome.tag()).end();
        }
    }
}
