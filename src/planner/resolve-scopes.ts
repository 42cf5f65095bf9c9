import type {
  AstNode,
  CommonTableExpr,
  Expr,
  OneSelect,
  QualifiedName,
  Select,
} from "sqlite3-parser";
import type { Catalog, CatalogTable } from "../catalog/catalog.ts";
import { foldName } from "../values/text.ts";
import { columnRefusal, type Reference } from "./column-refusal.ts";
import { SPELLING } from "./dialect-hints.ts";
import { findColumn, type Names } from "./find-column.ts";
import { unknownTableHint } from "./name-hints.ts";
import { refusalAt } from "./refusal.ts";
import { type OpenSource, resolveFrom } from "./resolve-from.ts";
import { columnsOfArms, expandStar, impliedName } from "./resolve-outputs.ts";
import {
  type Arm,
  type Column,
  columnOf,
  type Output,
  type Query,
  type Scopes,
  type Source,
} from "./scope.ts";
import { conjunctsOf, ownNodesOf, textOf, unwrap } from "./syntax-tree.ts";

/** Bounds the work: a chain of CTEs that each select `*, *` doubles its columns at every step. */
const MAX_COLUMNS = 200_000;
/** Bounds the recursion through CTEs that name later ones. */
const MAX_OPEN_QUERIES = 200;

const NO_ROWID =
  "rowid, _rowid_ and oid are not available unless a published column has that name. Use the table's primary key.";

interface Cte {
  readonly node: CommonTableExpr;
  /** The CTEs that its body sees: itself, all of its siblings, and those further out. */
  readonly ctes: Ctes;
  state: "unread" | "open" | "recursive" | Query;
  /** While it is open, the columns of its first arm. */
  columns: readonly Column[];
}

interface Ctes {
  readonly named: Map<string, Cte>;
  readonly outer: Ctes | undefined;
}

/** What is visible at one place in a statement. */
interface Place {
  readonly ctes?: Ctes | undefined;
  readonly names?: Names | undefined;
  readonly inCte?: boolean | undefined;
}

/**
 * Resolves every table and column name as SQLite will, and refuses those that are not published.
 * Where SQLite's choice is not certain a column stays unresolved, and later passes assume nothing.
 */
export function resolveScopes(sql: string, root: Select, catalog: Catalog): Scopes {
  const queryOf = new Map<Select, Query>();
  const columns = new Map<AstNode, Column>();
  const listed: Source[] = [];
  const tables = new Set<CatalogTable>();
  const unresolved: { readonly node: Reference; readonly place: Place }[] = [];
  let cteSeesOuterQuery = false;
  let columnCount = 0;
  let openQueries = 0;

  function resolveQuery(node: Select, role: Query["role"], around: Place, cte?: Cte): Query {
    if (++openQueries > MAX_OPEN_QUERIES) throw refusalAt(node, SPELLING.nesting);
    const place = node.with ? { ...around, ctes: declare(node.with.ctes, around.ctes) } : around;
    const compounds = node.compounds ?? [];
    const orderBy = node.orderBy?.map(({ expr }) => expr) ?? [];
    const arms = [resolveArm(node.select, place, compounds.length > 0 ? [] : orderBy)];
    if (cte) cte.columns = columnsOfArms(arms);
    for (const { select } of compounds) arms.push(resolveArm(select, place, []));
    if (compounds.length > 0) {
      // Such an ORDER BY can only repeat a result column, which SQLite checks.
      for (const expr of orderBy) bind(expr, place, { skipsColumns: true });
    }
    if (node.limit) bind(node.limit, { ctes: place.ctes });
    openQueries--;
    const isRecursive = cte?.state === "recursive";
    const query: Query = {
      node,
      role: isRecursive ? "recursive" : role,
      arms,
      columns: columnsOfArms(arms),
    };
    queryOf.set(node, query);
    return query;
  }

  function declare(nodes: readonly CommonTableExpr[], outer: Ctes | undefined): Ctes {
    const ctes: Ctes = { named: new Map(), outer };
    for (const node of nodes) {
      const name = foldName(node.tblName.text);
      if (ctes.named.has(name)) throw refusalAt(node, "Two CTEs have the same name.");
      ctes.named.set(name, { node, ctes, state: "unread", columns: [] });
    }
    // SQLite never looks at a CTE that nothing reads. It is checked all the same.
    for (const cte of ctes.named.values()) readCte(cte);
    return ctes;
  }

  function readCte(cte: Cte): Query | undefined {
    if (cte.state === "open") cte.state = "recursive";
    if (cte.state === "unread") {
      cte.state = "open";
      cte.state = resolveQuery(cte.node.select, "table", { ctes: cte.ctes, inCte: true }, cte);
    }
    return cte.state === "recursive" ? undefined : cte.state;
  }

  function resolveArm(node: OneSelect, place: Place, orderBy: readonly Expr[]): Arm {
    if (node.type === "SelectValues") {
      for (const part of [node, ...orderBy]) bind(part, place);
      const outputs = (node.values[0]?.values ?? []).map((_, i) => ({ name: `column${i + 1}` }));
      return { node, sources: [], restrictions: [], outputs };
    }
    const from = resolveFrom(node.from, sourceOpener(place));
    const seeing = ({ sources, mergesLeft }: Names, aliases?: Names["aliases"]): Place => ({
      ...place,
      names: { sources, mergesLeft, aliases, outer: place.names },
    });

    const aliases = new Map<string, Output>();
    const outputs = node.columns.flatMap((result): Output[] => {
      if (result.type !== "ExprResultColumn") return counted(result, expandStar(result, from));
      bind(result.expr, seeing(from));
      const name = result.alias ? foldName(result.alias.name.text) : impliedName(sql, result.expr);
      const output = { name, column: columnOf({ columns }, result.expr), expr: result.expr };
      if (result.alias && !aliases.has(name)) aliases.set(name, output);
      return [output];
    });

    const inside = seeing(from, aliases);
    for (const { expr, group } of from.conditions) bind(expr, group ? seeing(group) : inside);
    const clauses = [node.whereClause, node.groupBy, node.having, node.windowClause].flat();
    for (const clause of clauses) if (clause) bind(clause, inside);
    for (const expr of orderBy) {
      // Here alone, a bare name means a result column before anything else.
      const bare = unwrap(expr.type === "CollateExpr" ? expr.expr : expr);
      const alias = bare.type === "Id" && aliases.get(foldName(bare.name));
      if (!alias) bind(expr, inside);
      else if (alias.column) columns.set(bare, alias.column);
    }

    const { sources, nullable } = from;
    const terms = node.whereClause ? conjunctsOf(node.whereClause) : [];
    const hasStar = node.columns.some(({ type }) => type !== "ExprResultColumn");
    return {
      node,
      sources,
      restrictions: [...from.restrictions, { terms, pairs: [], targets: sources, nullable }],
      outputs: hasStar && !from.starIsCertain ? outputs.map(({ name }) => ({ name })) : outputs,
    };
  }

  function sourceOpener(place: Place): OpenSource {
    return (item, groupAliases) => {
      const own = item.alias?.name ?? ("tblName" in item ? item.tblName.objName : undefined);
      const qualifiers = own ? [foldName(own.text), ...groupAliases] : groupAliases;
      if (item.type !== "SelectSelectTable") return openNamed(item.tblName, qualifiers, place);
      const query = resolveQuery(item.select, "table", place);
      return sourceOf(item.select, qualifiers, query.columns, { query });
    };
  }

  function openNamed(node: QualifiedName, qualifiers: readonly string[], place: Place): Source {
    const name = foldName(node.objName.text);
    for (let ctes = place.ctes; ctes; ctes = ctes.outer) {
      const cte = ctes.named.get(name);
      if (!cte) continue;
      cteSeesOuterQuery ||= place.names !== undefined;
      const query = readCte(cte);
      const given = query?.columns ?? cte.columns;
      const names = cte.node.columns?.map(({ colName }) => foldName(colName.text));
      const shape = (names ?? given.map((column) => column.name)).map((name, index) => ({
        origins: [],
        ...(query?.role === "table" && given[index]),
        name,
      }));
      return sourceOf(node, qualifiers, shape, { query });
    }
    const table = catalog.table(name);
    if (!table) throw refusalAt(node, unknownTableHint(name, catalog.tables));
    tables.add(table);
    const shape = table.columns.map((column) => ({
      name: foldName(column.name),
      origins: [{ table: table.name, column: column.name }],
    }));
    return sourceOf(node, qualifiers, shape, { table });
  }

  function sourceOf(
    node: AstNode,
    qualifiers: readonly string[],
    shape: readonly Omit<Column, "index">[],
    content: Pick<Source, "table" | "query">,
  ): Source {
    const own = counted(node, shape).map((column, index) => ({ ...column, index }));
    const columnNamed = new Map(own.toReversed().map((column) => [column.name, column]));
    return { qualifiers, columns: own, columnNamed, ...content };
  }

  function counted<List extends readonly unknown[]>(node: AstNode, list: List): List {
    columnCount += list.length;
    if (columnCount <= MAX_COLUMNS) return list;
    throw refusalAt(node, "The statement passes on too many columns. Name those it needs, not *.");
  }

  function bind(part: AstNode, place: Place, { skipsColumns = false } = {}): void {
    for (const node of ownNodesOf(part)) {
      if (node.type === "Select") resolveQuery(node, "value", place);
      else if (node.type === "InTableExpr") listed.push(openNamed(node.rhs, [], place));
      else if ((node.type === "Id" || node.type === "QualifiedExpr") && !skipsColumns) {
        const found =
          node.type === "Id"
            ? findColumn(place.names, undefined, foldName(node.name))
            : findColumn(place.names, foldName(node.table.text), foldName(node.column.text));
        if (found === "rowid") throw refusalAt(node, NO_ROWID);
        if (found === "missing") unresolved.push({ node, place });
        else if (found !== "other") columns.set(node, found);
      }
    }
  }

  resolveQuery(root, "value", {});

  const booleans = new Set<AstNode>();
  for (const { node, place } of unresolved) {
    // The body of a CTE also sees the queries around each place that reads it.
    if (place.inCte && cteSeesOuterQuery) continue;
    if (node.type === "Id" && /^(true|false)$/i.test(textOf(sql, node))) booleans.add(node);
    else throw columnRefusal(sql, node, place.names, [...tables]);
  }
  return { sql, queries: [...queryOf.values()].reverse(), queryOf, columns, booleans, listed };
}
