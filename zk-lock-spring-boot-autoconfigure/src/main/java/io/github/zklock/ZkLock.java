package io.github.zklock;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs a bean's method under a distributed lock, which is taken before the method's transaction begins.
 *
 * <pre>
 * &#64;ZkLock(key = "product-#&lt;id&gt;")
 * public Order buy(long id) { ... }
 * </pre>
 *
 * <p>On a type it locks each method that has no {@code @ZkLock} of its own. Several on one method are taken together,
 * all or none. A call through {@code this} takes the lock too. A method that returns a {@code CompletionStage}, {@code
 * Mono}, {@code Flux} or {@code Callable} holds the lock until that result ends, and so does a Kotlin function that
 * suspends or returns a {@code Flow}. Mistakes stop the application at start-up.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Repeatable(ZkLock.List.class)
@Inherited
@Documented
public @interface ZkLock {

    /** The same as {@link #key()}. */
    @AliasFor("key")
    String value() default "";

    /**
     * The key template: text with {@code #<parameter>}, {@code #<parameter.property>}, {@code #p0}, <code>#{SpEL}
     * </code> and <code>${placeholder}</code>. A collection gives one key for each element. The default is the name of
     * the class and the method, or of the class alone on a type.
     */
    @AliasFor("value")
    String key() default "";

    /** How long to wait, such as {@code "5s"}; {@code "0"} makes one attempt. The default is {@code zk.lock.wait-for}. */
    String waitFor() default "";

    /** Whom the hold keeps out. */
    LockMode mode() default LockMode.EXCLUSIVE;

    /** How many may hold the key at once, across the cluster. */
    int permits() default 1;

    /** What the caller gets when the key stays busy. */
    OnBusy onBusy() default OnBusy.DEFAULT;

    /**
     * A method of the same bean to call instead when the key stays busy. It takes this method's parameters or none,
     * and may take the {@link LockTimeoutException} last.
     */
    String fallback() default "";

    /**
     * Keeps the key taken for this long even when the method returns sooner, without blocking the caller, so that a
     * scheduled job runs once per tick across the cluster. The call then makes one attempt by default; {@link
     * OnBusy#DEFAULT} says when it skips.
     */
    String holdAtLeast() default "";

    /** A SpEL test on the parameters, such as {@code "#amount > 0"}. When it is false this lock is not taken. */
    String condition() default "";

    /** With {@code false}, the lock ends with the method even when the caller's transaction is still running. */
    boolean untilTransactionEnds() default true;

    /**
     * With {@code false}, the body may read what was cached before the lock: no persistence context is read again, no
     * cache is passed over and no snapshot is checked. For a lock that guards no stored data.
     */
    boolean freshReads() default true;

    /**
     * With {@code false}, the call goes ahead although the caller's transaction reads from a snapshot that is older than
     * the lock. For a body that starts a transaction of its own, or reads with {@code FOR UPDATE}.
     *
     * @see StaleReadException
     */
    boolean checkSnapshot() default true;

    /** Holds repeated {@link ZkLock} annotations. */
    @Target({ElementType.METHOD, ElementType.TYPE})
    @Retention(RetentionPolicy.RUNTIME)
    @Inherited
    @Documented
    @interface List {

        /** The annotations. */
        ZkLock[] value();
    }
}
