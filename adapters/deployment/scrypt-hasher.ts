import { Buffer } from "node:buffer";
import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import type { PasswordHasher } from "../../src/access/password-hasher.ts";

/** Of OWASP's equivalent scrypt settings, the one whose 16 MiB suits a small instance. */
const COST = { ln: 14, r: 8, p: 5 };
const SALT_BYTES = 16;
const KEY_BYTES = 32;
const STORED = /^\$scrypt\$ln=(1\d),r=([1-8]),p=([1-9])\$([\w-]{22})\$([\w-]{43})$/;
const MAX_MEMORY = 2 ** 30;

/** Hashes passwords with scrypt, off the main thread. */
export const scryptHasher: PasswordHasher = {
  async hash(password) {
    const salt = randomBytes(SALT_BYTES);
    const key = await derive(password, salt, COST);
    const { ln, r, p } = COST;
    return `$scrypt$ln=${ln},r=${r},p=${p}$${salt.toString("base64url")}$${key.toString("base64url")}`;
  },

  async verify(password, hash) {
    const [, ln, r, p, salt, key] = STORED.exec(hash ?? "") ?? [];
    if (!salt || !key) {
      await derive(password, randomBytes(SALT_BYTES), COST);
      return false;
    }
    const cost = { ln: Number(ln), r: Number(r), p: Number(p) };
    const derived = await derive(password, Buffer.from(salt, "base64url"), cost);
    return timingSafeEqual(derived, Buffer.from(key, "base64url"));
  },
};

function derive(password: string, salt: Buffer, { ln, r, p }: typeof COST): Promise<Buffer> {
  const options = { N: 2 ** ln, r, p, maxmem: MAX_MEMORY };
  return new Promise((resolve, reject) => {
    // Keyboards differ in how they compose an accented letter.
    scrypt(password.normalize("NFKC"), salt, KEY_BYTES, options, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}
