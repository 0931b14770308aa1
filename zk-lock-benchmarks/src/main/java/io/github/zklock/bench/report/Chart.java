package io.github.zklock.bench.report;

import com.google.common.xml.XmlEscapers;
import io.github.zklock.bench.load.Peer;
import java.util.List;
import java.util.Locale;

/** A section's rates as an SVG bar chart: a panel for each row, scaled to that row's fastest round. */
public final class Chart {

    private static final int COLUMNS = 2;
    private static final int PANEL_WIDTH = 500;
    private static final int LABEL_WIDTH = 220;
    private static final int BAR_WIDTH = 205;
    private static final int LINE = 18;
    private static final int TOP = 56;

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    public static String svg(String title, List<ReportedRow> rows) {
        Chart chart = new Chart();
        chart.text(12, 22, "font-size='15' font-weight='bold'", title);
        chart.text(12, 40, "fill='#555'", "Calls a second. Bars: the median round. Lines: slowest to fastest round.");
        int top = TOP;
        int bottom = TOP;
        for (int index = 0; index < rows.size(); index++) {
            int column = index % COLUMNS;
            if (column == 0) {
                top = bottom;
            }
            bottom = Math.max(bottom, chart.panel(column * PANEL_WIDTH, top, rows.get(index)));
        }
        return String.format(Locale.ROOT, """
                <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %1$d %2$d' width='%1$d' height='%2$d' \
                font-family='sans-serif' font-size='12'>
                <rect width='100%%' height='100%%' fill='white'/>
                %3$s</svg>
                """, COLUMNS * PANEL_WIDTH, bottom, chart.svg);
    }

    /** Draws one row, and returns where it ends. */
    private int panel(int left, int top, ReportedRow row) {
        double fastest = row.result().outcomes().stream()
                .filter(Outcome::hasFigures)
                .mapToDouble(outcome -> outcome.spread().getMax())
                .max()
                .orElse(1);
        int baseline = top + LINE;
        text(left + 12, baseline, "font-weight='bold'", row.title());
        for (Outcome outcome : row.result().outcomes()) {
            baseline += LINE;
            int start = left + LABEL_WIDTH;
            text(start - 8, baseline, "text-anchor='end'", outcome.title());
            if (outcome.hasFigures()) {
                bar(start, baseline, BAR_WIDTH / fastest, outcome);
            } else {
                text(start, baseline, "fill='#555'", "not measured");
            }
        }
        return baseline + LINE;
    }

    private void bar(int start, int baseline, double scale, Outcome outcome) {
        String colour = outcome.peer().startsWith(Peer.OURS) ? "#3b82d6" : "#aab2bb";
        double end = start + outcome.spread().getMax() * scale;
        svg.append(String.format(
                Locale.ROOT,
                "<rect x='%d' y='%d' width='%.1f' height='12' fill='%s'/>\n<path d='M%.1f %dH%.1f' stroke='#222'/>\n",
                start,
                baseline - 10,
                outcome.rate() * scale,
                colour,
                start + outcome.spread().getMin() * scale,
                baseline - 4,
                end));
        text((int) end + 6, baseline, "", Figures.plain(outcome.rate()));
    }

    private void text(int x, int y, String attributes, String text) {
        svg.append(String.format(
                Locale.ROOT,
                "<text x='%d' y='%d' %s>%s</text>\n",
                x,
                y,
                attributes,
                XmlEscapers.xmlContentEscaper().escape(text)));
    }
}
