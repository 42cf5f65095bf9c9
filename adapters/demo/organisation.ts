import type { Dice } from "./dice.ts";
import type { Rows } from "./tables.ts";

export const DAY_MS = 86_400_000;

export interface Team {
  readonly name: string;
  readonly department: string;
  readonly timezone: string;
  /** The hour, in UTC, at which its working day starts. */
  readonly startHour: number;
  readonly size: number;
  readonly budgetDollars: number;
  /** The share of its work that is done with an assistant, at the start and today. */
  readonly adoption: readonly [number, number];
  /** How often its sessions start with a plan. */
  readonly planning: number;
  /** For how many days it has used the largest model for everything. */
  readonly largeModelDays?: number;
  readonly language: string;
  readonly topics: readonly [string, ...string[]];
}

const TEAMS: readonly Team[] = [
  {
    name: "Payments",
    department: "Product",
    timezone: "Europe/Berlin",
    startHour: 7,
    size: 9,
    budgetDollars: 250,
    adoption: [0.3, 0.85],
    planning: 0.65,
    language: "Kotlin",
    topics: ["refund retries", "invoice rounding", "the payout ledger", "tax rules"],
  },
  {
    name: "Storefront",
    department: "Product",
    timezone: "America/New_York",
    startHour: 13,
    size: 11,
    budgetDollars: 400,
    adoption: [0.45, 0.9],
    planning: 0.2,
    language: "TypeScript",
    topics: ["the checkout form", "product search", "the basket", "image loading"],
  },
  {
    name: "Mobile",
    department: "Product",
    timezone: "Asia/Kolkata",
    startHour: 4,
    size: 8,
    budgetDollars: 150,
    adoption: [0.25, 0.15],
    planning: 0.3,
    language: "Swift",
    topics: ["offline sync", "push notifications", "deep links", "the onboarding flow"],
  },
  {
    name: "Platform",
    department: "Infrastructure",
    timezone: "Europe/London",
    startHour: 8,
    size: 10,
    budgetDollars: 250,
    adoption: [0.35, 0.75],
    planning: 0.55,
    language: "Go",
    topics: ["the deploy pipeline", "rate limiting", "log shipping", "health checks"],
  },
  {
    name: "Analytics",
    department: "Infrastructure",
    timezone: "America/Los_Angeles",
    startHour: 16,
    size: 7,
    budgetDollars: 200,
    adoption: [0.3, 0.8],
    planning: 0.4,
    largeModelDays: 40,
    language: "Python",
    topics: ["the nightly import", "revenue models", "event deduplication", "the forecast job"],
  },
];

export const MODELS = {
  small: { id: 1, name: "coder-small", input_price_cents: 80, output_price_cents: 400 },
  medium: { id: 2, name: "coder-medium", input_price_cents: 300, output_price_cents: 1500 },
  large: { id: 3, name: "coder-large", input_price_cents: 1500, output_price_cents: 7500 },
} as const;

export interface Developer {
  readonly id: number;
  readonly team: Team;
  readonly repositoryIds: readonly [number, ...number[]];
  /** Unix milliseconds. */
  readonly joinedAt: number;
  /** Their own leaning, as a factor on their team's. */
  readonly keenness: number;
  readonly carefulness: number;
}

/** Adds the teams, their repositories and their people to `rows`. */
export function addOrganisation(rows: Rows, dice: Dice, today: number): Developer[] {
  rows.models.push(...Object.values(MODELS));
  return TEAMS.flatMap((team, index) => {
    const { name, department, timezone, language } = team;
    const team_id = index + 1;
    const monthly_budget_cents = team.budgetDollars * 100;
    rows.teams.push({ id: team_id, name, department, timezone, monthly_budget_cents });
    const addRepository = (part: string) =>
      rows.repositories.push({
        id: rows.repositories.length + 1,
        team_id,
        name: `${name.toLowerCase()}-${part}`,
        language,
        webhook_secret: `demo-${dice.hex(24)}`,
      });
    const repositoryIds = [addRepository("core"), addRepository("tools")] as const;

    return Array.from({ length: team.size }, () => {
      const id = rows.developers.length + 1;
      const handle = `dev-${String(id).padStart(3, "0")}`;
      const joinedAt = today - (20 + dice.around(500, 0.9)) * DAY_MS;
      rows.developers.push({
        id,
        team_id,
        handle,
        email: `${handle}@example.com`,
        level: dice.pick(["junior", "mid", "mid", "senior", "senior", "staff"]),
        joined_on: new Date(joinedAt).toISOString().slice(0, 10),
        password_hash: `demo-${dice.hex(32)}`,
      });
      rows.api_keys.push({ id, developer_id: id, key_hash: `demo-${dice.hex(32)}` });
      const [keenness, carefulness] = [dice.between(0.6, 1.15), dice.between(0.4, 1.5)];
      return { id, team, repositoryIds, joinedAt, keenness, carefulness };
    });
  });
}
