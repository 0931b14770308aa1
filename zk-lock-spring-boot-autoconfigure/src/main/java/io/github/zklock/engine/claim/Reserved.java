package io.github.zklock.engine.claim;

/** A new reservation, and the id that only its maker ever learns. */
public record Reserved(String id, Claim claim) {}
