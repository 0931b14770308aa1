package io.github.zklock.autoconfigure;

import io.github.zklock.template.TaskScope;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Runs each task of Spring's pools in a {@link TaskScope}. A {@code TaskDecorator} bean would displace the
 * application's own. A pool that may look for its tasks in its queue is left alone, since it would not find them.
 */
final class TaskBoundaries implements BeanPostProcessor {

    /** Spring's pools have a setter for it, and no getter. */
    private static final String DECORATOR_FIELD = "taskDecorator";

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof ThreadPoolTaskExecutor pool
                && pool.getClass() == ThreadPoolTaskExecutor.class
                && hasPlainRejection(pool.getThreadPoolExecutor())) {
            pool.setTaskDecorator(aroundDecoratorOf(pool));
        } else if (bean instanceof ThreadPoolTaskScheduler pool
                && pool.getClass() == ThreadPoolTaskScheduler.class
                && !pool.getScheduledThreadPoolExecutor().getRemoveOnCancelPolicy()) {
            pool.setTaskDecorator(aroundDecoratorOf(pool));
        }
        return bean;
    }

    private static boolean hasPlainRejection(ThreadPoolExecutor pool) {
        return pool.getRejectedExecutionHandler().getClass().getEnclosingClass() == ThreadPoolExecutor.class;
    }

    private static TaskDecorator aroundDecoratorOf(Object pool) {
        TaskDecorator own = (TaskDecorator) new DirectFieldAccessor(pool).getPropertyValue(DECORATOR_FIELD);
        return task -> {
            Runnable decorated = own == null ? task : own.decorate(task);
            return () -> TaskScope.<RuntimeException, RuntimeException>run(decorated::run);
        };
    }
}
