import type { Scope } from "../../src/access/authority.ts";

/** The `datasets` and `reports` of the demo's `weir.yaml`. */
export const REPORTING_CONFIG = `
datasets:
  sessions:
    table: sessions
    description: Sittings of a developer with an AI coding assistant.
    joins:
      developer: { table: developers, column: developer_id, references: id }
      team: { table: teams, column: developer.team_id, references: id }
      repository: { table: repositories, column: repository_id, references: id }
    dimensions:
      session_id: { column: id, type: integer }
      started_at: { column: started_at, type: timestamp }
      developer: { column: developer.handle, type: text }
      developer_email: { column: developer.email, type: text }
      level: { column: developer.level, type: text, description: "junior, mid, senior or staff." }
      team: { column: team.name, type: text }
      team_budget:
        description: What the team may spend each month. Select it beside team.
        column: team.monthly_budget_cents
        type: real
        divide_by: 100
        unit: USD
      repository: { column: repository.name, type: text }
      task: { column: task, type: text, description: "feature, bugfix, refactor, tests or docs." }
      outcome: { column: outcome, type: text, description: completed or abandoned. }
      planned: { column: planned, type: boolean, description: A plan came before any code. }
      ran_tests: { column: ran_tests, type: boolean }
      minutes: { column: duration_seconds, type: real, divide_by: 60 }
      session_cost: { column: cost_micros, type: real, divide_by: 1000000, unit: USD }
      summary: { column: summary, type: text, content: true, description: What was asked for. }
    measures:
      count: { aggregate: count }
      active_developers: { aggregate: count_distinct, column: developer_id }
      planned_share: { aggregate: avg, column: planned, round: 2, description: From 0 to 1. }
      tested_share: { aggregate: avg, column: ran_tests, round: 2, description: From 0 to 1. }
      average_turns: { aggregate: avg, column: turns, round: 1 }
      cost: { aggregate: sum, column: cost_micros, divide_by: 1000000, unit: USD }
      average_cost: { aggregate: avg, column: cost_micros, divide_by: 1000000, round: 2, unit: USD }
      last_started_at: { aggregate: max, column: started_at }

  pull_requests:
    table: pull_requests
    description: Pull requests, written with or without an assistant.
    joins:
      author: { table: developers, column: author_id, references: id }
      team: { table: teams, column: author.team_id, references: id }
      repository: { table: repositories, column: repository_id, references: id }
      session: { table: sessions, column: session_id, references: id }
    dimensions:
      pull_request_id: { column: id, type: integer }
      opened_at: { column: opened_at, type: timestamp }
      merged_at: { column: merged_at, type: timestamp }
      author: { column: author.handle, type: text }
      team: { column: team.name, type: text }
      repository: { column: repository.name, type: text }
      state: { column: state, type: text, description: "open, merged or closed." }
      assisted: { column: assisted, type: boolean }
      ran_tests: { column: session.ran_tests, type: boolean, description: NULL if not assisted. }
      reverted: { column: reverted, type: boolean }
      lines_changed: { column: lines_changed, type: integer }
      title: { column: title, type: text, content: true }
    measures:
      count: { aggregate: count }
      merged: { aggregate: count, column: merged_at }
      revert_rate:
        description: From 0 to 1, among pull requests in any state. Only merged ones can be reverted.
        aggregate: avg
        column: reverted
        round: 3
      hours_to_merge:
        description: The mean time from opening to merging, among merged pull requests.
        aggregate: avg
        column: review_seconds
        divide_by: 3600
        round: 1

  model_usage:
    table: model_usage
    description: Tokens and cost, for each session and model.
    joins:
      model: { table: models, column: model_id, references: id }
      session: { table: sessions, column: session_id, references: id }
      developer: { table: developers, column: session.developer_id, references: id }
      team: { table: teams, column: developer.team_id, references: id }
    dimensions:
      recorded_at: { column: recorded_at, type: timestamp }
      model: { column: model.name, type: text }
      developer: { column: developer.handle, type: text }
      team: { column: team.name, type: text }
    measures:
      input_tokens: { aggregate: sum, column: input_tokens, description: Includes cached tokens. }
      cached_tokens: { aggregate: sum, column: cached_tokens }
      output_tokens: { aggregate: sum, column: output_tokens }
      cost: { aggregate: sum, column: cost_micros, divide_by: 1000000, unit: USD }

  developers:
    table: developers
    description: The people of each team.
    joins:
      team: { table: teams, column: team_id, references: id }
    dimensions:
      developer: { column: handle, type: text }
      email: { column: email, type: text }
      level: { column: level, type: text, description: "junior, mid, senior or staff." }
      joined_on: { column: joined_on, type: timestamp }
      team: { column: team.name, type: text }
      department: { column: team.department, type: text }
      timezone: { column: team.timezone, type: text }
    measures:
      count: { aggregate: count }

reports:
  recent_sessions:
    description: The latest sessions, newest first.
    query:
      dataset: sessions
      dimensions: [started_at, developer, team, repository, task, outcome, session_cost]
      order_by: [{ field: started_at, direction: desc }]
  recent_pull_requests:
    description: The latest pull requests, newest first.
    query:
      dataset: pull_requests
      dimensions: [opened_at, author, team, repository, state, assisted, lines_changed, merged_at]
      order_by: [{ field: opened_at, direction: desc }]
  coaching_context:
    description: Each developer's habits over 30 days. Those who plan least come first.
    query:
      dataset: sessions
      dimensions: [developer, team, level]
      measures: [count, planned_share, tested_share, average_turns, average_cost]
      filters: [{ field: started_at, op: gte, values: [now-30d] }]
      order_by: [{ field: planned_share }, { field: count, direction: desc }]
  team_directory:
    description: Who is in each team.
    query:
      dataset: developers
      dimensions: [team, developer, email, level, joined_on, timezone]
`;

/** The service account sees one team. */
export const SERVICE_ACCOUNT = "payments-dashboard";

const ownTeam = (dataset: string, fields: string) => ({
  dataset,
  fields: fields.split(/\s+/),
  row_policy: [{ field: "team", op: "eq", values: ["Payments"] }] as const,
});

/** Enough for the four reports. It leaves out `model_usage`, and what people typed. */
export const SERVICE_SCOPE: Scope = {
  capabilities: ["discover", "query"],
  content: false,
  datasets: [
    ownTeam(
      "sessions",
      `started_at developer level team repository task outcome planned session_cost
       count planned_share tested_share average_turns cost average_cost`,
    ),
    ownTeam(
      "pull_requests",
      `opened_at merged_at author team repository state assisted lines_changed
       count merged hours_to_merge`,
    ),
    ownTeam("developers", "developer email level joined_on team timezone count"),
  ],
};
