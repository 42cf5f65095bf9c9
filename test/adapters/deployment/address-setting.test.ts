import assert from "node:assert/strict";
import { test } from "node:test";
import { addressSetting } from "../../../adapters/deployment/address-setting.ts";

test("an address stays out of weir.yaml however its password is written", () => {
  for (const url of [
    "postgres://app:k@7#z@db/shop",
    "postgres://app:k%407%23z@db/shop",
    "postgres://app:k/7?z@db/shop",
    "postgresql://db/shop?user=app&password=k7z",
    "postgresql://db/shop?sslpassword=k7z",
  ]) {
    const { line, secret } = addressSetting("source", url, ".");
    assert.equal(secret, url);
    assert.doesNotMatch(line, /shop|7/);
  }
});

test("an address without a password is written as it was given", () => {
  for (const address of ["postgres://app@db:5432/shop?sslmode=require", "../data/shop.db"]) {
    assert.equal(addressSetting("source", address, ".").line, `source: ${address}`);
  }
});
