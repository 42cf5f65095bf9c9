import type { Authority } from "../access/authority.ts";
import { holds, requireCapability } from "../access/permission.ts";
import type { Catalog } from "../catalog/catalog.ts";
import {
  type PageRequest,
  SCHEMA_DIALECT,
  SCHEMA_NAME,
  SCHEMA_REVISION,
  SECTIONS,
  schemaPage,
} from "../catalog/schema-page.ts";
import type { Clock } from "../clock.ts";
import { type Limits, PROFILES } from "../config/limits.ts";
import { invalidRequest } from "../errors.ts";
import { didYouMean } from "../values/nearest-name.ts";
import { readChoice, readInteger } from "./arguments.ts";
import type { Arguments, InputSchema, Tool } from "./tool.ts";

export interface CatalogToolParts {
  readonly catalog: Catalog;
  readonly reporting: { discover(authority: Authority): object };
  readonly limits: Limits;
  readonly clock: Clock;
}

const DEFAULT_PAGE_ENTRIES = 25;
const MAX_PAGE_ENTRIES = 50;
const MAX_TABLE_NAMES = 50;

const DESCRIPTION = `Discover what you may query. Call it first.
{}: your datasets, fields and prepared reports.
{schema: "admin_sql"} (administrators): the tables and columns for SQL, with units. Follow next_offset until it is absent. On a large schema, list with include_columns false, then ask for the tables you need.`;

const INPUT_SCHEMA: InputSchema = {
  type: "object",
  properties: {
    schema: { type: "string", enum: [SCHEMA_NAME], description: "Needed with any other argument." },
    section: { type: "string", enum: SECTIONS, description: "Default tables." },
    tables: {
      type: "array",
      items: { type: "string" },
      maxItems: MAX_TABLE_NAMES,
      description: "Exact table names. Not for exclusions.",
    },
    offset: { type: "integer", minimum: 0 },
    limit: {
      type: "integer",
      minimum: 1,
      maximum: MAX_PAGE_ENTRIES,
      description: `Default ${DEFAULT_PAGE_ENTRIES}.`,
    },
    include_columns: { type: "boolean", description: "Default true." },
  },
  additionalProperties: false,
};

/** `data__catalog`: the caller's logical catalog, or pages of the schema that SQL sees. */
export function catalogTool({ catalog, reporting, limits, clock }: CatalogToolParts): Tool {
  const holdsSql = (authority: Authority) => holds(authority, "admin_sql", clock.now());

  function logicalCatalog(authority: Authority): object {
    const logical = reporting.discover(authority);
    if (!holdsSql(authority)) return logical;
    const profiles = executionProfiles(limits);
    return {
      ...logical,
      admin_sql: {
        schema: SCHEMA_NAME,
        revision: SCHEMA_REVISION,
        dialect: SCHEMA_DIALECT,
        table_count: catalog.tables.length,
        discovery: `Call data__catalog with {"schema":"${SCHEMA_NAME}"} for tables and columns.`,
      },
      execution_profiles: profiles,
    };
  }

  return {
    name: "data__catalog",
    title: "Discover data",
    description: DESCRIPTION,
    inputSchema: INPUT_SCHEMA,
    permits: (authority) => holds(authority, "discover", clock.now()) || holdsSql(authority),
    prepare(input, authority) {
      if (Object.keys(input).length === 0) {
        if (!holdsSql(authority)) requireCapability(authority, "discover", clock.now());
        return { tables: [], run: () => logicalCatalog(authority) };
      }
      if (!readChoice(input, "schema", [SCHEMA_NAME])) {
        throw invalidRequest(`Send {} alone, or add schema: "${SCHEMA_NAME}" to these arguments.`);
      }
      requireCapability(authority, "admin_sql", clock.now());
      const request = readPageRequest(input, catalog);
      return {
        tables: [],
        run: () => ({
          ...schemaPage(catalog, request),
          execution_profiles: executionProfiles(limits),
        }),
      };
    },
  };
}

function executionProfiles(limits: Limits) {
  return PROFILES.map((name) => ({
    name,
    maximum_source_rows: limits[name].source_rows,
    maximum_runtime_seconds: limits[name].runtime_seconds,
    maximum_source_bytes: limits.source_bytes,
    maximum_source_cell_bytes: limits.source_cell_bytes,
    maximum_result_rows: limits.result_rows,
    maximum_result_bytes: limits.result_bytes,
    maximum_result_row_bytes: limits.result_row_bytes,
    maximum_result_cell_bytes: limits.result_cell_bytes,
  }));
}

function readPageRequest(input: Arguments, catalog: Catalog): PageRequest {
  const { tables, include_columns: includeColumns = true } = input;
  const section = readChoice(input, "section", SECTIONS) ?? "tables";
  if (typeof includeColumns !== "boolean")
    throw invalidRequest("include_columns is true or false.");
  if (tables !== undefined && section === "exclusions") {
    throw invalidRequest("The exclusions section does not take tables.");
  }
  return {
    section,
    tables: tables === undefined ? undefined : readTableNames(tables, catalog),
    offset: readInteger(input, "offset", 0, Number.MAX_SAFE_INTEGER) ?? 0,
    limit: readInteger(input, "limit", 1, MAX_PAGE_ENTRIES) ?? DEFAULT_PAGE_ENTRIES,
    includeColumns,
  };
}

function readTableNames(given: unknown, catalog: Catalog): Set<string> {
  const isNames = Array.isArray(given) && given.every((name) => typeof name === "string");
  if (!isNames || given.length > MAX_TABLE_NAMES) {
    throw invalidRequest(`tables is an array of at most ${MAX_TABLE_NAMES} table names.`);
  }
  for (const [index, name] of given.entries()) {
    if (catalog.table(name)?.name === name) continue;
    const published = catalog.tables.map((table) => table.name);
    const advice = didYouMean(name, published) ?? "Leave out tables to list them all.";
    throw invalidRequest(`tables[${index}] is not the exact name of a published table. ${advice}`);
  }
  return new Set(given);
}
