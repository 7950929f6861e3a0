package dev.freshet.benchmark;

import dev.freshet.benchmark.Sales.Shape;
import dev.freshet.support.Sql;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RealTimeBenchmark extends Rig {
    private static final int READS = 21;

    @Test
    void aLookupWithNothingAFewAndManyChangesPending() {
        List<Shape> shapes = List.of(Sales.SUMS, Sales.JOIN_SUMS, Sales.JOIN_ROWS);
        try (Sales sales = sales(ROWS)) {
            Sql sql = sales.sql();
            for (Shape shape : shapes) {
                Map<String, Object> fields =
                        Map.of("realTime", true, "indexes", List.of(Map.of("columns", List.of(shape.key()))));
                service.api()
                        .createView(sql.schema(), shape.name(), shape.query(), fields)
                        .require(201);
            }
            for (int pending : List.of(0, 100, ROWS / 1000)) {
                shapes.forEach(shape -> sales.refresh(shape.name(), "FAST"));
                sales.change(pending);
                for (Shape shape : shapes) {
                    String lookup = "select * from %s where " + shape.key() + " = 7";
                    double view = Timing.medianOf(READS, () -> sql.rows(lookup.formatted(shape.name())));
                    double query =
                            Timing.medianOf(READS, () -> sql.rows(lookup.formatted("(" + shape.query() + ") q")));
                    Report.line(
                            "%s, %d pending: a real-time lookup takes %.1f ms, and the query %.1f ms",
                            shape.name(), pending, view, query);
                }
            }
            shapes.forEach(shape -> sales.check(shape.name(), shape));
        }
    }
}
