package io.github.zklock.test;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/** Keeps one test's busy keys from the next test, which gets the same cached context. */
final class FreeBusyKeysListener implements TestExecutionListener {

    @Override
    public void afterTestMethod(TestContext test) {
        if (test.hasApplicationContext()) {
            test.getApplicationContext().getBeanProvider(ZkLockTester.class).ifAvailable(ZkLockTester::freeAll);
        }
    }
}
