import { toHex } from "../values/hex.ts";

const encoder = new TextEncoder();

/** Random bytes in hexadecimal, which no shell, header or command line treats specially. */
export function randomSecret(bytes: number): string {
  return toHex(crypto.getRandomValues(new Uint8Array(bytes)));
}

/** SHA-256 in hexadecimal. Enough to store a long random secret; not for a password. */
export async function digest(text: string): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", encoder.encode(text))));
}
