package io.github.zklock.template.fresh.jpa;

/** An unsaved change rests on a value that has changed in the database. The message names that value. */
final class Conflict extends RuntimeException {

    private static final long serialVersionUID = 1;

    Conflict(String what) {
        super(what, null, false, false);
    }
}
