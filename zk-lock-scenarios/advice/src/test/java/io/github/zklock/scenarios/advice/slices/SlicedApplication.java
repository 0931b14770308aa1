package io.github.zklock.scenarios.advice.slices;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class SlicedApplication {}
