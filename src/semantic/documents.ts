import type { FieldType } from "../config/datasets.ts";
import type { Limits, Profile } from "../config/limits.ts";
import type { JobResult } from "../snapshot/job.ts";
import type { TypedValue } from "../values/typed-value.ts";
import type { Field } from "./dataset.ts";
import type { DatasetView } from "./dataset-view.ts";
import type { FieldTest } from "./field-test.ts";
import { GRAINS } from "./grain.ts";
import { formatInstant, secondsOf } from "./instant.ts";
import { presenterOf } from "./present-cell.ts";
import type { Question, Term } from "./question.ts";
import type { Report } from "./report.ts";

/** A question, with what its caller's grant makes of it. */
export interface ScopedQuestion {
  readonly view: DatasetView;
  readonly question: Question;
  readonly limit: number;
  /** The report that asks it, if any. */
  readonly report?: string;
}

/** The reply to a semantic or prepared request. */
export interface ReportingResult {
  readonly query_id: string;
  readonly columns: readonly {
    readonly name: string;
    readonly type: FieldType;
    readonly unit?: string;
  }[];
  readonly rows: readonly (readonly TypedValue[])[];
  readonly truncated: boolean;
  readonly evidence: {
    /** The source rows copied. Null under a row policy, since it could count rows outside it. */
    readonly rows_examined: number | null;
    readonly row_restricted: boolean;
    readonly dataset: string;
    readonly report?: string;
    readonly profile: Profile;
    readonly timezone: string;
  };
}

export function resultDocument(
  { view, question, report }: ScopedQuestion,
  { rows, truncated, sources }: JobResult,
  queryId: string,
): ReportingResult {
  const restricted = view.policy.length > 0;
  const presenters = question.columns.map((term) => presenterOf(term, question.zone));
  const present = (cell: TypedValue, index: number) => presenters[index]?.(cell) ?? cell;
  return {
    query_id: queryId,
    columns: question.columns.map(describeColumn),
    rows: presenters.some(Boolean) ? rows.map((row) => row.map(present)) : rows,
    truncated,
    evidence: {
      rows_examined: restricted ? null : sources.reduce((sum, each) => sum + (each.rows ?? 0), 0),
      row_restricted: restricted,
      dataset: view.dataset.name,
      ...(report && { report }),
      profile: view.dataset.profile,
      timezone: question.zone.name,
    },
  };
}

/** The reply of `data__explain_query`. It names no table, no column and no field outside the grant. */
export function explanationDocument({ view, question, limit }: ScopedQuestion, limits: Limits) {
  const { dataset, fields, policy, content } = view;
  const { source_rows, runtime_seconds } = limits[dataset.profile];
  return {
    dataset: dataset.name,
    grouped: question.grouped,
    columns: question.columns.map((term) => ({
      ...describeField(term.field),
      name: term.name,
      kind: term.field.kind,
      ...(term.grain && { grain: term.grain }),
    })),
    filters: question.tests.map(describeTest),
    order_by: question.order.map(({ term, direction }) => ({ field: term.name, direction })),
    timezone: question.zone.name,
    scope: {
      fields: [...fields.keys()],
      content,
      row_restricted: policy.length > 0,
      row_policy: policy.filter(({ field }) => fields.has(field)),
    },
    limits: {
      limit,
      profile: dataset.profile,
      maximum_source_rows: source_rows,
      maximum_runtime_seconds: runtime_seconds,
    },
  };
}

/** A dataset's entry in the logical catalog. */
export function datasetEntry({ dataset, fields, policy }: DatasetView) {
  const ofKind = (kind: Field["kind"]) => [...fields.values()].filter((each) => each.kind === kind);
  return {
    name: dataset.name,
    ...(dataset.description && { description: dataset.description }),
    profile: dataset.profile,
    row_restricted: policy.length > 0,
    dimensions: ofKind("dimension").map((field) => ({
      ...describeField(field),
      ...(field.type === "timestamp" && { grains: GRAINS }),
    })),
    measures: ofKind("measure").map(describeField),
  };
}

/** A report's entry in the logical catalog. */
export function reportEntry({ name, description, request, outline }: Report) {
  const columns = outline.columns.map((term) => term.name);
  return { name, ...(description && { description }), dataset: request.dataset, columns };
}

function describeColumn({ name, field: { type, unit } }: Pick<Term, "name" | "field">) {
  return { name, type, ...(unit && { unit }) };
}

function describeField(field: Field) {
  const { name, description, content } = field;
  return {
    ...describeColumn({ name, field }),
    ...(field.kind === "measure" && { aggregate: field.aggregate }),
    ...(description && { description }),
    ...(content && { content }),
  };
}

function describeTest({ field, op, operands, filter, zone }: FieldTest) {
  const values = operands.map((operand, index) =>
    typeof operand === "bigint"
      ? formatInstant(operand, zone.offsetAt(secondsOf(operand)))
      : filter.values?.[index],
  );
  const applies = field.kind === "measure" ? "after_grouping" : "to_rows";
  return { field: field.name, type: field.type, op, values, applies };
}
