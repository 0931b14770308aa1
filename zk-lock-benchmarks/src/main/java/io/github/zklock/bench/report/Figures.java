package io.github.zklock.bench.report;

import java.text.NumberFormat;
import java.util.Locale;

/** Writes numbers for people, the same way in every locale. */
public final class Figures {

    private Figures() {}

    /** Whole from 100 up, with one decimal from 10 up, and with two below. */
    public static String plain(double value) {
        NumberFormat format = NumberFormat.getNumberInstance(Locale.US);
        double size = Math.abs(value);
        format.setMaximumFractionDigits(size >= 100 ? 0 : size >= 10 ? 1 : 2);
        return format.format(size < 0.005 ? 0 : value);
    }

    public static String percent(double part) {
        return Math.round(part * 100) + "%";
    }

    public static String time(double nanos) {
        return nanos >= 1e6 ? plain(nanos / 1e6) + " ms" : plain(nanos / 1e3) + " µs";
    }
}
