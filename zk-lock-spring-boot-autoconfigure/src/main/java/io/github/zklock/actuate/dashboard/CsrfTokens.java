package io.github.zklock.actuate.dashboard;

import java.util.Map;

/**
 * Hands the page the token that Spring Security wants with a write. The browser lets no other site read it, as with a
 * token in a form.
 */
public interface CsrfTokens {

    /** For an application without Spring Security. */
    CsrfTokens NONE = Map::of;

    /** A response body, or a publisher of one: the header to send and its value, or nothing where none is needed. */
    Object ofThisRequest();
}
