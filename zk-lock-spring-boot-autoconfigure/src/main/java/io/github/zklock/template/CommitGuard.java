package io.github.zklock.template;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Has every transaction manager check the thread's holds before it commits. A lock that was taken outside the
 * transaction had no synchronization to register with, so this listens on the managers themselves.
 */
public final class CommitGuard implements BeanPostProcessor {

    private static final TransactionExecutionListener LISTENER = new TransactionExecutionListener() {

        @Override
        public void beforeCommit(TransactionExecution transaction) {
            if (!transaction.isNested()) {
                ThreadHolds.forEachOfThread(Tenure::checkBeforeCommit);
            }
        }

        @Override
        public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
            if (failure == null && !transaction.isNested() && !transaction.isReadOnly()) {
                ThreadHolds.forEachOfThread(tenure -> tenure.committed = true);
            }
        }
    };

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        // A reactive transaction has no thread, and so none of the holds that this could see.
        if (bean instanceof PlatformTransactionManager && bean instanceof ConfigurableTransactionManager manager) {
            // The manager may have been given a list that cannot be added to.
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            if (!listeners.contains(LISTENER)) {
                listeners.add(LISTENER);
                manager.setTransactionExecutionListeners(listeners);
            }
        }
        return bean;
    }
}
