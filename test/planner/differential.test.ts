import { test } from "node:test";
import { deploy } from "../support/deployment.ts";
import { compareRandomQueries, ROOMY, SEEDS } from "../support/differential.ts";
import { randomTables, schemaSql } from "../support/random-sql.ts";
import { seededRandom } from "../support/seeds.ts";

for (const seed of SEEDS) {
  test(`random queries give plain libSQL's answers (seed ${seed})`, async (t) => {
    const random = seededRandom(seed);
    const schemas = Array.from({ length: 8 }, (_, i) => randomTables(random, `t${i}_`));
    await using weir = await deploy({ schema: schemaSql(schemas.flat()), ...ROOMY });
    t.diagnostic(JSON.stringify(await compareRandomQueries(weir, random, schemas)));
  });
}
