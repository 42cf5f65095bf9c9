import type { ReportConfig } from "../config/datasets.ts";
import type { Dataset } from "./dataset.ts";
import { type DatasetView, SOMEONE } from "./dataset-view.ts";
import { findNamed } from "./find-named.ts";
import { inDocument, Misfit } from "./misfit.ts";
import { fieldsOf, type Question, resolveQuestion } from "./question.ts";
import type { SemanticRequest } from "./request.ts";
import { checkName } from "./resolve-dataset.ts";

/** A semantic request that the operator has prepared. */
export interface Report {
  readonly name: string;
  readonly description: string | undefined;
  readonly request: SemanticRequest;
  /** The request as anyone who may run it would ask it, apart from the values of its filters. */
  readonly outline: Question;
}

export interface ReportContext {
  readonly datasets: ReadonlyMap<string, Dataset>;
  readonly mostRows: number;
  readonly now: bigint;
}

/** Checks a report of the config. Throws `ConfigError`. */
export function resolveReport(name: string, config: ReportConfig, context: ReportContext): Report {
  const { datasets, mostRows, now } = context;
  const { description, query: request } = config;
  inDocument(["reports", name], () => checkName(name, []));
  return inDocument(["reports", name, "query"], () => {
    const { fields } = findNamed(datasets, request.dataset, "dataset", ["dataset"]);
    if ((request.limit ?? 0) > mostRows) {
      throw new Misfit(["limit"], `A result has at most ${mostRows} rows.`);
    }
    const outline = resolveQuestion(request, { fields, now, principal: SOMEONE });
    return { name, description, request, outline };
  });
}

/** The reports of which a caller may use every field. The others do not exist for that caller. */
export function usableReports(reports: readonly Report[], views: ReadonlyMap<string, DatasetView>) {
  const usable = new Map<string, { report: Report; view: DatasetView }>();
  for (const report of reports) {
    const view = views.get(report.request.dataset);
    if (view && fieldsOf(report.outline).every(({ name }) => view.fields.has(name))) {
      usable.set(report.name, { report, view });
    }
  }
  return usable;
}
