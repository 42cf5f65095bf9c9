interface DemoColumn {
  /** Its type and constraints in SQLite. */
  readonly sql: string;
  /** Absent for a secret, which `init` leaves out of the catalog. */
  readonly description?: string;
  readonly unit?: string;
}

interface DemoTable {
  /** Absent for a table of secrets. */
  readonly description?: string;
  readonly domain?: string;
  readonly columns: Readonly<Record<string, DemoColumn>>;
  readonly indexes?: readonly string[];
}

const column = (sql: string, description: string, unit?: string): DemoColumn => ({
  sql,
  description,
  ...(unit && { unit }),
});
const text = (description: string, unit?: string) => column("TEXT NOT NULL", description, unit);
const integer = (description: string, unit?: string) =>
  column("INTEGER NOT NULL", description, unit);
const flag = (description: string) => integer(`1 if ${description}, else 0.`, "boolean");
const reference = (table: string, description: string) =>
  column(`INTEGER NOT NULL REFERENCES ${table} (id)`, description);
const id = column("INTEGER PRIMARY KEY", "The row's key.");
const secret: DemoColumn = { sql: "TEXT NOT NULL" };

/** The demo's source, with what its reviewer would have written about each table and column. */
export const TABLES = {
  teams: {
    description: "One row per engineering team.",
    domain: "organisation",
    columns: {
      id,
      name: text("The team's name."),
      department: text("Product or Infrastructure."),
      timezone: text("The IANA zone of the team's office."),
      monthly_budget_cents: integer("What it may spend on models each month.", "USD cents"),
    },
  },
  developers: {
    description: "One row per developer, whether or not they use an assistant.",
    domain: "organisation",
    columns: {
      id,
      team_id: reference("teams", "Their team."),
      handle: text("Their user name."),
      email: text("Their work address."),
      level: text("junior, mid, senior or staff."),
      joined_on: text("Their first day, as YYYY-MM-DD.", "calendar_date"),
      password_hash: secret,
    },
  },
  repositories: {
    description: "One row per code repository.",
    domain: "delivery",
    columns: {
      id,
      team_id: reference("teams", "The team that owns it."),
      name: text("The repository's name."),
      language: text("Its main language."),
      webhook_secret: secret,
    },
  },
  models: {
    description: "One row per language model, with its prices.",
    domain: "cost",
    columns: {
      id,
      name: text("The model's name."),
      input_price_cents: integer(
        "The price of a million input tokens. Cached ones cost a tenth.",
        "USD cents",
      ),
      output_price_cents: integer("The price of a million output tokens.", "USD cents"),
    },
  },
  sessions: {
    description: "One row per sitting of a developer with an AI coding assistant.",
    domain: "activity",
    columns: {
      id,
      developer_id: reference("developers", "Who ran it."),
      repository_id: reference("repositories", "Where they worked."),
      started_at: integer("When it began.", "unix_milliseconds"),
      duration_seconds: integer("How long it lasted.", "seconds"),
      task: text("feature, bugfix, refactor, tests or docs."),
      outcome: text("completed or abandoned."),
      planned: flag("the assistant wrote a plan before any code"),
      ran_tests: flag("the assistant ran the tests"),
      turns: integer("The developer's messages."),
      cost_micros: integer("The sum of its model_usage rows' cost.", "USD millionths"),
      summary: text("What the developer asked for."),
    },
    indexes: ["started_at", "developer_id"],
  },
  model_usage: {
    description: "One row per session and model that it called.",
    domain: "cost",
    columns: {
      id,
      session_id: reference("sessions", "The session."),
      model_id: reference("models", "The model."),
      recorded_at: integer("When its last call ended.", "unix_nanoseconds"),
      input_tokens: integer("Tokens sent, including cached ones.", "tokens"),
      cached_tokens: integer("The input tokens that were read from the cache.", "tokens"),
      output_tokens: integer("Tokens generated.", "tokens"),
      cost_micros: integer("What the calls cost.", "USD millionths"),
    },
    indexes: ["recorded_at", "session_id"],
  },
  pull_requests: {
    description: "One row per pull request, written with or without an assistant.",
    domain: "delivery",
    columns: {
      id,
      author_id: reference("developers", "Who opened it."),
      repository_id: reference("repositories", "Its repository."),
      session_id: column(
        "INTEGER REFERENCES sessions (id)",
        "The session that produced it. NULL if no assistant was used.",
      ),
      title: text("Its title."),
      state: text("open, merged or closed."),
      opened_at: integer("When it was opened.", "unix_seconds"),
      merged_at: column("INTEGER", "When it was merged, else NULL.", "unix_seconds"),
      review_seconds: column("INTEGER", "From opening to merging, else NULL.", "seconds"),
      lines_changed: integer("Lines added and removed.", "lines"),
      assisted: flag("it came from a session"),
      reverted: flag("it was merged and later reverted"),
    },
    indexes: ["opened_at", "author_id"],
  },
  api_keys: {
    columns: { id, developer_id: reference("developers", "Its holder."), key_hash: secret },
  },
} as const satisfies Record<string, DemoTable>;

export type TableName = keyof typeof TABLES;

export type Row<Name extends TableName> = Record<
  keyof (typeof TABLES)[Name]["columns"],
  string | number | bigint | null
>;

/** The rows of every table. */
export type Rows = { readonly [Name in TableName]: Row<Name>[] };

export const tableEntries = () => Object.entries(TABLES) as [TableName, DemoTable][];
