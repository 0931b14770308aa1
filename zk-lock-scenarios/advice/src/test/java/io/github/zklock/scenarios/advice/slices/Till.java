package io.github.zklock.scenarios.advice.slices;

import io.github.zklock.ZkLock;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class Till {

    @GetMapping("/buy")
    @ZkLock(key = "stock", waitFor = "0")
    public String buy() {
        return "bought";
    }

    @GetMapping("/price")
    public String price() {
        return "5";
    }
}
