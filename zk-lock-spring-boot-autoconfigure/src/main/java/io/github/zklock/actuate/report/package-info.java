/** What the endpoint tells: the cluster's queues, read on a session of their own, and what this instance knows. */
@NullMarked
package io.github.zklock.actuate.report;

import org.jspecify.annotations.NullMarked;
