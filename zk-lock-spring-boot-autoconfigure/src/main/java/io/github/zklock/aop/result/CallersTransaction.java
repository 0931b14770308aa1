package io.github.zklock.aop.result;

/** The reactive transaction around a call, in terms that link where spring-tx is missing. */
interface CallersTransaction {

    /** Shared with the transactions that this one runs in, and those that run in it. */
    KeyScope scope();

    /** Keeps the keys taken until the transaction has ended. */
    void keep(CallHold lock);
}
