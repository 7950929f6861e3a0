package dev.freshet.define;

import dev.freshet.compiler.program.IndexAdvice;
import dev.freshet.compiler.program.PlanNode;
import dev.freshet.compiler.program.Program;
import dev.freshet.diagnostic.Problem;
import dev.freshet.sql.TableColumn;
import java.util.List;
import java.util.Optional;

/**
 * What creating a view would do.
 *
 * @param problems why it could not be refreshed fast; empty where it could
 * @param logChanges the shortcomings of logs that creating it would mend
 * @param script the statements that would create and refresh it
 */
public record Explanation(
        List<Problem> problems,
        List<Problem> logChanges,
        List<TableColumn> columns,
        Optional<PlanNode> plan,
        List<IndexAdvice> indexAdvice,
        List<String> notes,
        Program program,
        String script) {}
