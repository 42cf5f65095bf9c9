import type { CelEnv, parse } from "@bufbuild/cel";
import type { PolicyStage } from "../config/governance.ts";
import { SetupError } from "../errors.ts";
import { nearestName } from "../values/nearest-name.ts";
import { foldName } from "../values/text.ts";
import { compilePattern } from "./pattern.ts";
import { PRINCIPAL_FIELDS, REQUEST_FIELDS } from "./policy-input.ts";

type Expression = ReturnType<typeof parse>["expr"];
type CallExpression = Extract<Expression["exprKind"], { case: "callExpr" }>["value"];

/** Stands for every field, where a condition uses `response` as a whole. */
export const WHOLE_RESPONSE = "*";

const FIELDS = new Map<string, readonly string[]>([
  ["request", REQUEST_FIELDS],
  ["principal", PRINCIPAL_FIELDS],
]);
const TYPE_NAMES = "bool bytes double int list map null_type string type uint".split(" ");
/** Operators that the evaluator implements itself, and so does not list among its functions. */
const BUILT_IN = ["_&&_", "_||_", "_?_:_", "_[_]", "@not_strictly_false"];

export interface ConditionRules {
  readonly stage: PolicyStage;
  readonly functions: CelEnv["funcs"];
  /** The names of the published tables. */
  readonly tables: readonly string[];
}

/**
 * Finds the mistakes that the CEL library would report only on evaluation, where each would deny
 * calls. Throws a `SetupError` for the first. Returns the fields of `response` that are read.
 */
export function checkCondition(condition: Expression, rules: ConditionRules): Set<string> {
  const { stage, functions, tables } = rules;
  const variables = [...FIELDS.keys(), ...(stage === "response" ? ["response"] : [])];
  const responseFields = new Set<string>();

  function checkVariable(name: string, field: string | undefined): void {
    if (name === "response") {
      if (stage !== "response") throw new SetupError("`response` needs `stage: response`.");
      responseFields.add(field ?? WHOLE_RESPONSE);
      return;
    }
    const fields = FIELDS.get(name);
    if (!fields && !TYPE_NAMES.includes(name)) throw unknown("variable", name, variables);
    if (fields && field && !fields.includes(field)) throw unknown(`${name} field`, field, fields);
  }

  function checkCall({ function: name, target, args }: CallExpression): void {
    if (BUILT_IN.includes(name)) return;
    const overloads = [...(functions.find(name) ?? [])];
    if (overloads.length === 0) throw new SetupError(`There is no function \`${name}\`.`);
    const fits = overloads.some(
      (known) => known.arguments.length === args.length && !known.target === !target,
    );
    if (!fits) throw new SetupError(`\`${name}\` does not take these arguments.`);
    const pattern = name === "matches" ? literalOf(args.at(-1)) : undefined;
    if (pattern !== undefined) compilePattern(pattern);
    const list = args[1]?.exprKind;
    if (name === "@in" && list?.case === "selectExpr" && list.value.field === "tables") {
      checkTable(literalOf(args[0]) ?? "");
    }
  }

  /** SQL ignores the case of a name and CEL does not, so such a policy would never match. */
  function checkTable(name: string): void {
    const published = tables.find((table) => foldName(table) === foldName(name)) ?? name;
    if (published !== name)
      throw new SetupError(`Spell the table as it is published: ${published}.`);
  }

  function visit(node: Expression | undefined, locals: readonly string[], field?: string): void {
    const kind = node?.exprKind;
    switch (kind?.case) {
      case "identExpr":
        if (!locals.includes(kind.value.name)) checkVariable(kind.value.name, field);
        break;
      case "selectExpr":
        visit(kind.value.operand, locals, kind.value.field);
        break;
      case "callExpr":
        checkCall(kind.value);
        for (const operand of [kind.value.target, ...kind.value.args]) visit(operand, locals);
        break;
      case "listExpr":
        for (const element of kind.value.elements) visit(element, locals);
        break;
      case "structExpr":
        for (const { keyKind, value } of kind.value.entries) {
          if (keyKind.case === "mapKey") visit(keyKind.value, locals);
          visit(value, locals);
        }
        break;
      case "comprehensionExpr": {
        const { iterRange, iterVar, accuVar, loopStep } = kind.value;
        visit(iterRange, locals);
        visit(loopStep, [...locals, iterVar, accuVar]);
        break;
      }
    }
  }

  visit(condition, []);
  if (!mayBeBoolean(condition, functions)) throw new SetupError("It must be true or false.");
  return responseFields;
}

function literalOf(node: Expression | undefined): string | undefined {
  const constant =
    node?.exprKind.case === "constExpr" ? node.exprKind.value.constantKind : undefined;
  return constant?.case === "stringValue" ? constant.value : undefined;
}

function mayBeBoolean(node: Expression | undefined, functions: CelEnv["funcs"]): boolean {
  const kind = node?.exprKind;
  switch (kind?.case) {
    case "constExpr":
      return kind.value.constantKind.case === "boolValue";
    case "selectExpr": {
      // No field of `request` or `principal` is a boolean.
      const operand = kind.value.operand?.exprKind;
      const isKnownField = operand?.case === "identExpr" && FIELDS.has(operand.value.name);
      return kind.value.testOnly || !isKnownField;
    }
    case "callExpr": {
      const { function: name, args } = kind.value;
      if (name === "_?_:_") return args.slice(1).every((arm) => mayBeBoolean(arm, functions));
      if (name === "_&&_" || name === "_||_") {
        return args.every((operand) => mayBeBoolean(operand, functions));
      }
      const overloads = functions.find(name);
      return !overloads || [...overloads].some(({ result }) => /^(bool|dyn)$/.test(result.name));
    }
    case "comprehensionExpr":
      return kind.value.accuInit?.exprKind.case !== "listExpr";
    default:
      return false;
  }
}

function unknown(what: string, name: string, known: readonly string[]): SetupError {
  const nearest = nearestName(name, known);
  const advice = nearest ? `Did you mean \`${nearest}\`?` : `Use one of: ${known.join(", ")}.`;
  return new SetupError(`There is no ${what} \`${name}\`. ${advice}`);
}
