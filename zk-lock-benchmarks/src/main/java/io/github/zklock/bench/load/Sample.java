package io.github.zklock.bench.load;

import java.util.List;

/**
 * One timed run of one peer.
 *
 * @param callsPerSecond over all threads
 * @param p50WaitNanos the median time from a call's start to its body's
 * @param p99WaitNanos the 99th percentile of that time
 * @param requestsPerCall packets that the ZooKeeper servers received from clients
 * @param bytesPerCall bytes that all threads of the client JVM allocated
 * @param nodesLeftPerCall growth of the server's tree, which is cleaning that the run has not paid for
 * @param shares each client's part of the grants, from 0 to 1
 * @param utilisation how many bodies were at work, on average
 */
public record Sample(
        double callsPerSecond,
        long p50WaitNanos,
        long p99WaitNanos,
        double requestsPerCall,
        double bytesPerCall,
        double nodesLeftPerCall,
        List<Double> shares,
        double utilisation) {}
