package io.github.zklock.bench.peers;

import io.github.zklock.bench.load.Client;

/** One call, made through a library's entry point of type {@code T}. */
interface Usage<T> {

    void call(T library, long key, Runnable body) throws Exception;

    default Client.Calls on(T library) {
        return (key, body) -> call(library, key, body);
    }
}
