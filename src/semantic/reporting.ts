import type { Authority, Capability, Scope } from "../access/authority.ts";
import { holds, requireCapability } from "../access/permission.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Clock } from "../clock.ts";
import type { DatasetConfig, ReportConfig } from "../config/datasets.ts";
import type { Limits } from "../config/limits.ts";
import { asWeirError } from "../errors.ts";
import type { Query } from "../execution/executor.ts";
import type { Planner } from "../planner/planner.ts";
import { checkScope, type DatasetView, policyOf, viewsOf } from "./dataset-view.ts";
import {
  datasetEntry,
  explanationDocument,
  type ReportingResult,
  reportEntry,
  resultDocument,
  type ScopedQuestion,
} from "./documents.ts";
import { fencePlan } from "./fence.ts";
import { readsClock } from "./field-test.ts";
import { findNamed } from "./find-named.ts";
import { inDocument, inRequest } from "./misfit.ts";
import { type Compiled, createQueryCache } from "./query-cache.ts";
import { resolveQuestion, withFilters } from "./question.ts";
import { resolveReport, usableReports } from "./report.ts";
import type { ReportRequest, SemanticRequest } from "./request.ts";
import { resolveDataset } from "./resolve-dataset.ts";
import { reword } from "./reword.ts";
import { compileStatement, type Statement } from "./statement.ts";

/**
 * The limits for the planner of compiled statements. A request's own bounds keep them well inside
 * these, and what an operator allows of callers' SQL has no bearing on them.
 */
export const COMPILED_SQL_LIMITS = {
  sql_bytes: 1024 * 1024,
  parameters: 10_000,
  expression_depth: 200,
} as const satisfies Partial<Limits>;

/** Datasets and reports, as each caller's grant shows them. */
export interface Reporting {
  /** The highest `limit` that a request may have. */
  readonly mostRows: number;
  /** Throws `invalid_request`, or `access_denied` without `query` or a workable row policy. */
  semanticQuery(request: SemanticRequest, authority: Authority): Query<ReportingResult>;
  /** Throws as {@link Reporting.semanticQuery} does. */
  preparedQuery(request: ReportRequest, authority: Authority): Query<ReportingResult>;
  /** Checks a request as running it would, and reads no source. */
  explain(request: SemanticRequest, authority: Authority): object;
  definesReport(name: string): boolean;
  offersReport(name: string, authority: Authority): boolean;
  /** The logical catalog: only what the caller's grant names. */
  discover(authority: Authority): { datasets: object[]; reports: object[] };
  /** Throws a `ConfigError` for a dataset, field or policy value that the config lacks. */
  checkScope(scope: Scope): void;
}

export interface ReportingParts {
  readonly config: {
    readonly datasets: Readonly<Record<string, DatasetConfig>>;
    readonly reports: Readonly<Record<string, ReportConfig>>;
  };
  readonly catalog: Catalog;
  readonly planner: Planner;
  readonly limits: Limits;
  readonly clock: Clock;
}

/** Checks the config's datasets and reports against the catalog. Throws `ConfigError`. */
export function createReporting(parts: ReportingParts): Reporting {
  const { config, catalog, planner, limits, clock } = parts;
  const datasets = new Map(
    Object.entries(config.datasets).map(([name, dataset]) => [
      name,
      inDocument(["datasets", name], () => resolveDataset(name, dataset, catalog)),
    ]),
  );
  const reports = Object.entries(config.reports).map(([name, report]) =>
    resolveReport(name, report, { datasets, mostRows: limits.result_rows, now: clock.now() }),
  );

  const cached = createQueryCache();

  function views(authority: Authority, capability: Capability): Map<string, DatasetView> {
    const scope = holds(authority, capability, clock.now()) && authority.grant?.scope;
    return scope ? viewsOf(datasets, scope) : new Map();
  }

  function scopeRequest(request: SemanticRequest, authority: Authority): ScopedQuestion {
    const view = findNamed(views(authority, "query"), request.dataset, "dataset", ["dataset"]);
    const question = resolveQuestion(request, { fields: view.fields, now: clock.now() });
    return { view, question, limit: request.limit ?? limits.default_result_rows };
  }

  function scopeReport(request: ReportRequest, authority: Authority): ScopedQuestion {
    const usable = usableReports(reports, views(authority, "query"));
    const { report, view } = findNamed(usable, request.report, "report", ["report"]);
    const context = { fields: view.fields, now: clock.now() };
    const own = resolveQuestion(report.request, { ...context, principal: authority.principal });
    return {
      view,
      question: withFilters(own, request.filters ?? [], context),
      limit: request.limit ?? report.request.limit ?? limits.default_result_rows,
      report: report.name,
    };
  }

  function planOf(statement: Statement) {
    try {
      const plan = planner.plan(statement.sql, Object.keys(statement.parameters));
      return statement.policy.length > 0 ? fencePlan(plan, statement) : plan;
    } catch (error) {
      throw reword(asWeirError(error, "execution_unavailable"));
    }
  }

  function compile(scoped: ScopedQuestion, { principal }: Authority): Compiled {
    const { view, question, limit, report } = scoped;
    const policy = policyOf(view, principal, clock.now());
    const statement = compileStatement(view.dataset, question, policy);
    const query: Query<ReportingResult> = {
      mode: report === undefined ? "semantic" : "prepared",
      plan: planOf(statement),
      parameters: statement.parameters,
      profile: view.dataset.profile,
      limit,
      present: (result, queryId) => resultDocument(scoped, result, queryId),
      reword,
    };
    return { query, readsClock: [...question.tests, ...policy].some(readsClock) };
  }

  function queryFor<Request extends object>(
    scope: (request: Request, authority: Authority) => ScopedQuestion,
  ) {
    return (request: Request, authority: Authority) => {
      requireCapability(authority, "query", clock.now());
      return cached(request, authority, () =>
        inRequest(() => compile(scope(request, authority), authority)),
      );
    };
  }

  const semanticQuery = queryFor(scopeRequest);
  return {
    mostRows: limits.result_rows,
    semanticQuery,
    preparedQuery: queryFor(scopeReport),
    explain(request, authority) {
      semanticQuery(request, authority);
      return explanationDocument(
        inRequest(() => scopeRequest(request, authority)),
        limits,
      );
    },
    definesReport: (name) => reports.some((report) => report.name === name),
    offersReport: (name, authority) => usableReports(reports, views(authority, "query")).has(name),
    discover(authority) {
      const open = views(authority, "discover");
      return {
        datasets: [...open.values()].map(datasetEntry),
        reports: [...usableReports(reports, open).values()].map(({ report }) =>
          reportEntry(report),
        ),
      };
    },
    checkScope: (scope) => checkScope(datasets, scope, clock.now()),
  };
}
