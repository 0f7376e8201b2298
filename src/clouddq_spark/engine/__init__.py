"""From checks to results: open the tables, plan the queries, run them, judge the counts."""
