package io.github.zklock.engine.key;

/**
 * Guesses whether a key that we know nothing of has a node, from how the last few such keys turned out. Order ids are
 * new to the whole cluster; product ids were mostly used by another instance first.
 */
final class KeyGuess {

    private static final int MEMORY = 4;

    private int leaning;

    boolean exists() {
        return leaning > 0;
    }

    void learn(boolean existed) {
        leaning = Math.max(-MEMORY, Math.min(MEMORY, leaning + (existed ? 1 : -1)));
    }
}
