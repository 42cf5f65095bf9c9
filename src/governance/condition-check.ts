import type { CelEnv, parse } from "@bufbuild/cel";
import { distance } from "fastest-levenshtein";
import type { PolicyStage } from "../config/governance.ts";
import { SetupError } from "../errors.ts";
import { nearestName } from "../values/nearest-name.ts";
import { foldName } from "../values/text.ts";
import { compilePattern } from "./pattern.ts";
import { type KnownValue, VARIABLES } from "./policy-names.ts";

type Expression = ReturnType<typeof parse>["expr"];
type CallExpression = Extract<Expression["exprKind"], { case: "callExpr" }>["value"];
type Known = KnownValue | undefined;
type Locals = ReadonlyMap<string, Known>;

/** Stands for every field, where a condition uses `response` as a whole. */
export const WHOLE_RESPONSE = "*";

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
  const variables = [...VARIABLES.keys()].filter((name) => name !== "response" || stage === name);
  const responseFields = new Set<string>();

  function variable(name: string, field: string | undefined): Known {
    if (name === "response") {
      if (stage !== "response") throw new SetupError("`response` needs `stage: response`.");
      responseFields.add(field ?? WHOLE_RESPONSE);
    }
    if (VARIABLES.has(name) || TYPE_NAMES.includes(name)) return VARIABLES.get(name);
    throw unknown("variable", name, variables);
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

  /** Checks a node, and returns what is known of its value. `field` is what is read of it. */
  function visit(node: Expression | undefined, locals: Locals, field?: string): Known {
    const kind = node?.exprKind;
    switch (kind?.case) {
      case "identExpr": {
        const { name } = kind.value;
        return locals.has(name) ? locals.get(name) : variable(name, field);
      }
      case "selectExpr": {
        const { operand, field: name, testOnly } = kind.value;
        return fieldOf(visit(operand, locals, name), name, testOnly);
      }
      case "callExpr": {
        const { function: name, target, args } = kind.value;
        checkCall(kind.value);
        visit(target, locals);
        const [left, right] = args.map((operand) => visit(operand, locals));
        if (name === "@in") fieldOf(right, literalOf(args[0]), true);
        if (name !== "_[_]") return undefined;
        return left?.element ?? fieldOf(left, literalOf(args[1]), false);
      }
      case "listExpr":
        for (const element of kind.value.elements) visit(element, locals);
        return undefined;
      case "structExpr":
        for (const { keyKind, value } of kind.value.entries) {
          if (keyKind.case === "mapKey") visit(keyKind.value, locals);
          visit(value, locals);
        }
        return undefined;
      case "comprehensionExpr": {
        const { iterRange, iterVar, accuVar, loopStep } = kind.value;
        const element = visit(iterRange, locals)?.element;
        visit(loopStep, new Map(locals).set(iterVar, element).set(accuVar, undefined));
        return undefined;
      }
      default:
        return undefined;
    }
  }

  visit(condition, new Map());
  if (!mayBeBoolean(condition, functions)) throw new SetupError("It must be true or false.");
  return responseFields;
}

/**
 * Refuses a field that no call has. Testing for one would be false for ever, and so let calls
 * through in silence. Merely reading one denies, so there only a likely typo is refused.
 */
function fieldOf(value: Known, field: string | undefined, isTested: boolean): Known {
  if (!value?.fields || field === undefined) return undefined;
  if (value.fields.has(field)) return value.fields.get(field);
  const names = [...value.fields.keys()];
  const nearest = nearestName(field, names);
  const isTypo = nearest !== undefined && distance(field, nearest) < field.length / 2;
  if (value.isFixed || isTested || isTypo) throw unknown(`${value.name} field`, field, names);
  return undefined;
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
      const isKnownField =
        operand?.case === "identExpr" && VARIABLES.get(operand.value.name)?.isFixed;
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
