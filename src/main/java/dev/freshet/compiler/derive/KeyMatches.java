package dev.freshet.compiler.derive;

/** How a left join to a primary key finds its rows that have no match. */
public enum KeyMatches {
    /** From the change of the inner join, with nothing stored. */
    IMPLIED,
    /** From stored counts, as any other left join does. For a view that already has them, which spares it a rebuild. */
    COUNTED
}
