import { Dice } from "./dice.ts";
import { addOrganisation, DAY_MS, type Developer, MODELS } from "./organisation.ts";
import type { Rows } from "./tables.ts";

const SEED = 20_240_611;
const DAYS = 182;
/** How long ago prompt caching was switched on. */
const CACHING_DAYS = 100;
const HOUR_MS = 3_600_000;

const VERBS = {
  feature: "Extend",
  bugfix: "Fix a bug in",
  refactor: "Simplify",
  tests: "Add tests for",
  docs: "Document",
} as const;

/** One piece of a developer's work, done with or without an assistant. */
interface Work {
  readonly developer: Developer;
  readonly daysAgo: number;
  /** Unix milliseconds. */
  readonly startedAt: number;
  readonly seconds: number;
  readonly repositoryId: number;
  readonly task: keyof typeof VERBS;
  readonly title: string;
}

interface Session {
  readonly id: number;
  readonly completed: boolean;
  readonly ranTests: boolean;
}

/**
 * Half a year of an invented organisation's work, up to `now` in Unix milliseconds. There to be
 * found: use grows in every team but Mobile; caching cut the cost of a session; Analytics moved to
 * the largest model and left its budget behind; planned sessions are completed more often; and
 * assisted pull requests merge sooner, but are reverted more often when no tests were run.
 */
export function generateActivity(now: number): Rows {
  const dice = new Dice(SEED);
  const rows: Rows = {
    teams: [],
    developers: [],
    repositories: [],
    models: [],
    sessions: [],
    model_usage: [],
    pull_requests: [],
    api_keys: [],
  };
  const today = now - (now % DAY_MS);
  const schedule = addOrganisation(rows, dice, today)
    .flatMap((developer) => scheduleOf(developer, dice, today))
    .filter(({ startedAt, seconds }) => startedAt + seconds * 1000 < now)
    .sort((a, b) => a.startedAt - b.startedAt);
  for (const work of schedule) {
    const [first, last] = work.developer.team.adoption;
    const adoption = last + ((first - last) * work.daysAgo) / DAYS;
    const isAssisted = dice.chance(adoption * work.developer.keenness);
    const session = isAssisted ? addSession(rows, dice, work) : undefined;
    const leadsToReview = session ? session.completed && dice.chance(0.45) : dice.chance(0.25);
    if (leadsToReview) addPullRequest(rows, dice, work, session, now);
  }
  return rows;
}

function scheduleOf(developer: Developer, dice: Dice, today: number): Work[] {
  const { team, joinedAt, repositoryIds } = developer;
  return Array.from({ length: DAYS + 1 }, (_, daysAgo) => {
    const day = today - daysAgo * DAY_MS;
    const isWeekend = [0, 6].includes(new Date(day).getUTCDay());
    const isWorking = day >= joinedAt && dice.chance(isWeekend ? 0.04 : 0.88);
    return Array.from({ length: isWorking ? dice.pick([1, 2, 2, 3]) : 0 }, () => {
      const task = dice.pick([
        "feature",
        "feature",
        "bugfix",
        "bugfix",
        "refactor",
        "tests",
        "docs",
      ]);
      return {
        developer,
        daysAgo,
        startedAt: day + Math.round(dice.between(team.startHour, team.startHour + 8) * HOUR_MS),
        seconds: dice.around(1500),
        repositoryId: dice.chance(0.7) ? repositoryIds[0] : dice.pick(repositoryIds),
        task,
        title: `${VERBS[task]} ${dice.pick(team.topics)}`,
      };
    });
  }).flat();
}

function addSession(rows: Rows, dice: Dice, work: Work): Session {
  const { developer, daysAgo } = work;
  const id = rows.sessions.length + 1;
  const planned = dice.chance(developer.team.planning * developer.carefulness);
  const ranTests = dice.chance((planned ? 0.75 : 0.45) * developer.carefulness);
  const completed = dice.chance(planned ? 0.9 : 0.66);
  const turns = dice.around((work.seconds / 150) * (planned ? 0.8 : 1.15), 0.3);
  const usesLarge = daysAgo < (developer.team.largeModelDays ?? 0) || dice.chance(0.06);
  const models = [usesLarge ? MODELS.large : MODELS.medium, ...(planned ? [MODELS.small] : [])];
  const costs = models.map((model) => {
    const input_tokens = dice.around(turns * 24_000, 0.3);
    const output_tokens = dice.around(turns * 1100, 0.3);
    const cachedShare = daysAgo < CACHING_DAYS ? dice.between(0.5, 0.8) : 0;
    const cached_tokens = Math.round(input_tokens * cachedShare);
    const inputCost = (input_tokens - cached_tokens * 0.9) * model.input_price_cents;
    const cost_micros = Math.round((inputCost + output_tokens * model.output_price_cents) / 100);
    rows.model_usage.push({
      id: rows.model_usage.length + 1,
      session_id: id,
      model_id: model.id,
      recorded_at: BigInt(work.startedAt + work.seconds * 1000) * 1_000_000n,
      input_tokens,
      cached_tokens,
      output_tokens,
      cost_micros,
    });
    return cost_micros;
  });
  rows.sessions.push({
    id,
    developer_id: developer.id,
    repository_id: work.repositoryId,
    started_at: work.startedAt,
    duration_seconds: work.seconds,
    task: work.task,
    outcome: completed ? "completed" : "abandoned",
    planned: Number(planned),
    ran_tests: Number(ranTests),
    turns,
    cost_micros: costs.reduce((sum, cost) => sum + cost),
    summary: work.title,
  });
  return { id, completed, ranTests };
}

function addPullRequest(
  rows: Rows,
  dice: Dice,
  work: Work,
  session: Session | undefined,
  now: number,
): void {
  const opened_at = Math.floor(work.startedAt / 1000) + work.seconds;
  const wait = dice.around((session ? 11 : 19) * 3600, 0.9);
  const isDecided = (opened_at + wait) * 1000 < now;
  const isMerged = isDecided && dice.chance(0.92);
  const isUntested = session !== undefined && !session.ranTests;
  rows.pull_requests.push({
    id: rows.pull_requests.length + 1,
    author_id: work.developer.id,
    repository_id: work.repositoryId,
    session_id: session?.id ?? null,
    title: work.title,
    state: isMerged ? "merged" : isDecided ? "closed" : "open",
    opened_at,
    merged_at: isMerged ? opened_at + wait : null,
    review_seconds: isMerged ? wait : null,
    lines_changed: dice.around(session ? 170 : 110, 0.9),
    assisted: Number(session !== undefined),
    reverted: Number(isMerged && dice.chance(isUntested ? 0.11 : 0.025)),
  });
}
