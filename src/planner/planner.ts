import { LRUCache } from "lru-cache";
import type { AstNode, Select } from "sqlite3-parser";
import type { Catalog } from "../catalog/catalog.ts";
import type { Limits } from "../config/limits.ts";
import { invalidRequest } from "../errors.ts";
import { byteLength } from "../values/text.ts";
import { checkConstructs } from "./check-constructs.ts";
import { checkSupplied, type ParameterUses, parameterUses } from "./check-parameters.ts";
import { checkSize } from "./check-size.ts";
import { findConstants } from "./constants.ts";
import { liftLiterals } from "./lift-literals.ts";
import { parseStatement } from "./parse-statement.ts";
import type { Plan } from "./plan.ts";
import { checkHabits } from "./postgres-habits.ts";
import { pushFilters } from "./push-filters.ts";
import { resolveScopes } from "./resolve-scopes.ts";
import { editedText, nodesOf, textOf } from "./syntax-tree.ts";

export interface Planner {
  /**
   * Checks a statement, and that `supplied` names exactly its parameters. Plans are cached.
   * Throws `invalid_request` with a hint.
   */
  plan(sql: string, supplied: readonly string[]): Plan;
}

const CACHE_BYTES = 16 * 1024 * 1024;

interface Planned {
  readonly plan: Plan;
  readonly uses: ParameterUses;
}

/** A planner for one catalog. It keeps the plans used most recently. */
export function createPlanner(catalog: Catalog, limits: Limits): Planner {
  const cache = new LRUCache<string, Planned>({
    maxSize: CACHE_BYTES,
    // Two bytes a character, and as much again for the objects that hold them.
    sizeCalculation: ({ plan }, sql) => 4 * (sql.length + JSON.stringify(plan).length),
    memoMethod: (sql) => planStatement(sql, catalog, limits),
  });
  return {
    plan(sql, supplied) {
      if (sql.length > limits.sql_bytes || byteLength(sql) > limits.sql_bytes) {
        throw invalidRequest(`sql may be ${limits.sql_bytes} bytes of UTF-8 at most.`);
      }
      const { plan, uses } = cache.memo(sql);
      checkSupplied(uses, supplied);
      return plan;
    },
  };
}

function planStatement(sql: string, catalog: Catalog, limits: Limits): Planned {
  const root = parseStatement(sql);
  checkSize(root, limits);
  const nodes = nodesOf(root);
  checkConstructs(nodes);
  const uses = parameterUses(nodes, limits.parameters);
  const scopes = resolveScopes(sql, root, catalog);
  const constants = findConstants(sql, root, scopes);
  const suspects = checkHabits(nodes, scopes, constants);
  const probe = nodes.some(emptyBlob) ? editedText(sql, root, emptyBlob) : undefined;
  const plan: Plan = {
    statement: textOf(sql, root),
    offset: root.span.offset,
    clocked: constants.clocked,
    probe,
    lifted: probe || constants.clocked ? undefined : liftLiterals(sql, root),
    acceptsLimit: acceptsLimit(root),
    parameters: [...uses.keys()],
    tables: pushFilters(scopes, constants),
    suspects,
  };
  return { plan, uses };
}

function emptyBlob({ type }: AstNode): string | undefined {
  return type === "BlobLiteral" ? "x''" : undefined;
}

function acceptsLimit({ limit, select, compounds }: Select): boolean {
  return !limit && (compounds?.at(-1)?.select ?? select).type !== "SelectValues";
}
