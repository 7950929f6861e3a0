package dev.freshet.engine.postgres.program;

import dev.freshet.compiler.delta.Change;
import dev.freshet.compiler.delta.ChangeSource;
import dev.freshet.compiler.delta.LostRange;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.layer.TableLog;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.postgres.program.PostgresObjects.Log;
import dev.freshet.sql.Template;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A partitioned table whose lost partitions can be traced. They held keys from {@code low$} to {@code high$}. */
record TracedLog(TableLog logged, Log log, PartitionTrace trace) implements ChangeSource {
    @Override
    public Select rows(String alias) {
        return logged.rows(alias);
    }

    @Override
    public Change change(List<Column> columns) {
        return logged.change(columns);
    }

    @Override
    public Optional<String> seldomCancels() {
        return logged.seldomCancels();
    }

    // low ≤ k ≤ high implies f(low) ≤ f(k) ≤ f(high), and that implies low − width ≤ k ≤ high + width
    @Override
    public Optional<LostRange> lostRange(Plan layer) {
        return Optional.ofNullable(trace.layers().get(layer)).map(shown -> {
            boolean needsSlack =
                    shown.bucket().zoned() && !trace.key().type().base().equals("date");
            List<String> slack = needsSlack ? List.of("interval '1 day'") : List.of();
            List<String> reach = Plans.concat(slack, shown.bucket().widths());
            return new LostRange(
                    log.lostCount() + " > 0",
                    shown.stored(),
                    value -> between(value, slack, shown::valueAt),
                    shown.key(),
                    value -> between(value, reach, UnaryOperator.identity()));
        });
    }

    /** A null end is unbounded. */
    private String between(String value, List<String> margins, UnaryOperator<String> function) {
        String low = log.variable("low");
        String high = log.variable("high");
        return Template.of("(${low} IS NULL OR ${value} >= ${from}) AND (${high} IS NULL OR ${value} <= ${to})")
                .with("value", value)
                .with("low", low)
                .with("high", high)
                .with("from", function.apply(moved(low, " - ", margins)))
                .with("to", function.apply(moved(high, " + ", margins)))
                .render();
    }

    private static String moved(String end, String sign, List<String> margins) {
        return margins.isEmpty() ? end : "(" + end + sign + String.join(sign, margins) + ")";
    }
}
