import type { Statement, StateRow } from "../state/state-store.ts";
import { isRecord } from "../values/is-record.ts";
import type { AccessParts } from "./access-parts.ts";
import { auditStatement, OPERATOR } from "./config-audit.ts";
import { digest } from "./secrets.ts";
import { readInteger, readJson } from "./stored-rows.ts";

/** The epoch of a tenant whose authorization policy has never changed. */
export const FIRST_POLICY_EPOCH = 1n;

/** The sections of `weir.yaml` that make up each audited subject. */
const SECTIONS = {
  catalog: ["tables", "exclude", "datasets", "reports"],
  policies: ["policies", "redactions", "rate_limit", "enabled", "disabled_tools"],
} as const;
type Subject = keyof typeof SECTIONS;
type Section = (typeof SECTIONS)[Subject][number];

/** The part of a config whose changes are audited. */
export type AuditedConfig = { readonly [S in Section]?: unknown };

const SUBJECTS = ["catalog", "policies"] as const satisfies Subject[];

function selectTenant(tenant: string): Statement {
  return {
    sql: "SELECT policy_epoch, catalog_revision, section_digests FROM weir.tenants WHERE tenant_id = ?",
    args: [tenant],
  };
}

export async function readPolicyEpoch({ state, tenant }: AccessParts): Promise<bigint> {
  const [row] = await state.read(selectTenant(tenant));
  return row ? readInteger(row.policy_epoch) : FIRST_POLICY_EPOCH;
}

/**
 * Compares a config with the one last seen, audits what differs, and moves the policy epoch if the
 * policies do. Only digests are kept, since a policy can quote values. A plain restart writes nothing.
 */
export async function noteConfiguration(parts: AccessParts, config: AuditedConfig): Promise<void> {
  const { state, tenant } = parts;
  const digests = await sectionDigests(config);
  const text = JSON.stringify(digests);
  const [seen] = await state.read(selectTenant(tenant));
  if (seen?.section_digests === text) return;

  await state.transaction(
    async (session) => {
      const [row] = (await session.run(selectTenant(tenant))).rows;
      const revisions = {
        catalog: readInteger(row?.catalog_revision),
        policies: readInteger(row?.policy_epoch),
      };
      for (const subject of SUBJECTS) {
        const sections = changedSections(subject, row, digests);
        if (sections.length === 0) continue;
        const change = {
          subjectKind: subject,
          subjectId: tenant,
          action: row ? "update" : "create",
          revision: ++revisions[subject],
          detail: { sections },
        } as const;
        await session.run(auditStatement(parts, OPERATOR, change));
      }
      await session.run({
        sql: `INSERT INTO weir.tenants (tenant_id, policy_epoch, catalog_revision, section_digests)
              VALUES (?, ?, ?, ?)
              ON CONFLICT (tenant_id) DO UPDATE SET
                policy_epoch = excluded.policy_epoch,
                catalog_revision = excluded.catalog_revision,
                section_digests = excluded.section_digests`,
        args: [tenant, revisions.policies, revisions.catalog, text],
      });
    },
    { lock: `configuration:${tenant}` },
  );
}

function changedSections(
  subject: Subject,
  row: StateRow | undefined,
  digests: Record<string, string>,
): Section[] {
  const before = new Map(Object.entries(readJson(row?.section_digests) ?? {}));
  return SECTIONS[subject].filter((section) => before.get(section) !== digests[section]);
}

async function sectionDigests(config: AuditedConfig): Promise<Record<string, string>> {
  const entries = SUBJECTS.flatMap((subject): readonly Section[] => SECTIONS[subject]).map(
    async (section) => [section, await digest(JSON.stringify(config[section] ?? null, sortKeys))],
  );
  return Object.fromEntries(await Promise.all(entries));
}

/** Reordering the keys of a mapping is no change. */
function sortKeys(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
