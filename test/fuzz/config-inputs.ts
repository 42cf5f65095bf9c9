import { stringify } from "yaml";
import { mutateList, mutateText, mutateValue, ODD_TEXTS, repeatedly, wordsOf } from "./mutate.ts";

/** The sections that a drafted config with datasets and reports still lacks. */
const GOVERNANCE = {
  hosts: ["data.example.com"],
  disabled_tools: ["data__explain_query"],
  policies: [
    { name: "a", when: 'has(request.arguments.sql) && "sales" in request.tables', action: "deny" },
    { name: "b", when: 'principal.email.matches("^dev-[0-9]+@")', action: "approve" },
    {
      name: "c",
      stage: "response",
      when: 'response.columns.exists(c, c.name == "memo")',
      action: "audit",
    },
  ],
  redactions: [{ columns: ["mail"] }, { pattern: "\\d{4}(-\\d+)?", replacement: "#" }],
  rate_limit: { requests: 600, per_seconds: 60 },
  approvals: { timeout_seconds: 30, max_pending: 4 },
  audit: { retention_days: 30 },
};

const YAML_MARKS = [
  ...[
    "&a ",
    "*a",
    "&a [*a]",
    "<<: *a",
    "!!binary ",
    "!!set ",
    "!x ",
    "? ",
    "- ",
    ": ",
    "|",
    ">-",
    "~",
  ],
  ...[
    "\n---\n",
    "\n...\n",
    "%YAML 1.1\n",
    "\t",
    "\n",
    "  ",
    "#",
    "[",
    "]",
    "{",
    "}",
    ",",
    ".inf",
    ".nan",
  ],
  ...ODD_TEXTS,
];

/** Returns a generator of `weir.yaml` texts, each a few changes away from the valid `base`. */
export function configTexts(base) {
  const config = { ...base, ...GOVERNANCE };
  const words = [...new Set(wordsOf(config))];
  const lines = stringify(config, { aliasDuplicateObjects: false }).split(/(?<=\n)/);
  // The larger sections get more of the changes than an even choice of keys would give them.
  const sections = [
    ...Object.keys(config),
    ...Array(4).fill(["tables", "datasets", "policies"]).flat(),
  ];

  return (random) => {
    const changeValue = (value) => {
      const section = random.pick(sections);
      return { ...value, [section]: mutateValue(random, value[section], words) };
    };
    const changeLine = (list) => {
      const at = random.between(0, list.length - 1);
      return random.chance(0.3)
        ? mutateList(random, list, lines)
        : list.toSpliced(at, 1, mutateText(random, list[at] ?? "", YAML_MARKS));
    };
    return random.chance(0.6)
      ? JSON.stringify(repeatedly(random, 1, 2, config, changeValue), null, 1)
      : repeatedly(random, 1, 3, lines, changeLine).join("");
  };
}
