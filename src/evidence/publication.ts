import type { Relationship } from "../catalog/catalog.ts";
import type { Publication } from "../state/published-table.ts";
import { publish } from "../state/table-definition.ts";
import { DETAIL_TABLES } from "./tables/detail-tables.ts";
import { OBSERVATION_TABLES } from "./tables/observation-tables.ts";
import { ROLLUP_TABLES } from "./tables/rollup-tables.ts";

const EXECUTIONS = "data_query_executions";

function join(table: string, column: string, to: string, description: string): Relationship {
  return { table, column, referenced_table: to, referenced_column: column, description };
}

/** The fifteen `data_query_*` tables. */
export const EVIDENCE_PUBLICATION: Publication = {
  tables: [...DETAIL_TABLES, ...ROLLUP_TABLES, ...OBSERVATION_TABLES].map(publish),
  relationships: [
    ...DETAIL_TABLES.filter(({ name }) => name !== EXECUTIONS).map(({ name }) =>
      join(name, "attempt_id", EXECUTIONS, "The attempt that it describes. Join on tenant_id too."),
    ),
    join("data_query_receipts", "query_id", EXECUTIONS, "The query that the receipt is for."),
    join(
      EXECUTIONS,
      "store_instance_id",
      "data_query_occupancy",
      "The instance that received the call, if its occupancy has been observed.",
    ),
    join(
      "data_query_persistence_health",
      "store_instance_id",
      "data_query_occupancy",
      "The same instance. Each table is observed at its own time.",
    ),
  ],
  exclusions: [
    {
      table: "weir.receipts",
      reason: "The private receipt ledger. data_query_receipts has its reviewed columns.",
    },
  ],
};
