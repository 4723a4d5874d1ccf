// A year of clicks, written as journal segments for the server itself to count.

import { randomBytes } from "node:crypto";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { folded, type Instance } from "./instance";
import { until } from "./servers";
import { AGENTS, skewed } from "./wrk";

const YEAR_MS = 365 * 86_400_000;
const DAYS_AT_ONCE = 10;
const COUNTRIES = "US DE GB IN FR BR JP CA ES IT NL SE AU MX PL KR ID TR NG ZA AR CH NO EG KE VN".split(" ");
const LANGUAGES = "en de fr pt ja es it nl sv pl ko id tr ar".split(" ");

const pick = (names: string[]) => names[skewed(names.length)] ?? "";

/** Writes postcard, in the layout that service/src/redirect/journal/format.rs gives. */
class Segment {
  readonly id = randomBytes(16);
  private readonly bytes: Buffer;
  private end = 56;
  private records = 0;

  constructor(clicks: number) {
    this.bytes = Buffer.alloc(56 + clicks * 400);
  }

  add(at: number, link: number, ip: number, texts: string[]) {
    const start = this.end;
    this.end += 8;
    for (const number of [this.records++, at * 2, link * 2, 0]) this.number(number);
    this.end = this.bytes.writeUInt32BE(ip, this.end) + 2;
    for (const text of texts) {
      this.number(text.length);
      this.end += this.bytes.write(text, this.end, "latin1");
    }
    const body = this.bytes.subarray(start + 8, this.end);
    this.bytes.writeUInt16BE(0xc11c, start);
    this.bytes.writeUInt16LE(body.length, start + 2);
    this.bytes.writeUInt32LE(crc32(body, this.id.readUInt32LE()), start + 4);
  }

  finish(instance: bigint): Buffer {
    this.bytes.write("PITHJRNL\x01");
    this.id.copy(this.bytes, 12);
    this.bytes.writeBigUInt64LE(BigInt.asUintN(64, instance), 28);
    this.bytes.writeBigUInt64LE(instance >> 64n, 36);
    this.bytes.writeUInt32LE(this.records, 44);
    this.bytes.writeUInt32LE(crc32(this.bytes.subarray(0, 52)), 52);
    return this.bytes.subarray(0, this.end);
  }

  private number(value: number) {
    for (; value >= 128; value = Math.floor(value / 128)) this.bytes[this.end++] = (value % 128) + 128;
    this.bytes[this.end++] = value;
  }
}

/** Half go to one link, whose id is returned, and the rest to the others by Zipf's law. */
export async function clickForAYear(pith: Instance, clicks: number): Promise<string> {
  const instance = BigInt(pith.sql("SELECT value FROM setting WHERE name = 'instance_id'")[0]?.[0] ?? "");
  const links = pith.sql("SELECT id, code, destination FROM url ORDER BY id");
  const began = Date.now() - YEAR_MS;
  const waiting = [] as string[];
  const aDay = Math.ceil(clicks / 365);
  const timeOf = (n: number) => began + Math.floor((n / clicks) * YEAR_MS);
  for (let first = 0; first < clicks; first += aDay) {
    const segment = new Segment(aDay);
    for (let n = first; n < Math.min(clicks, first + aDay); n++) {
      const [id, code = "", destination = ""] = links[n % 2 ? 0 : 1 + skewed(links.length - 1)] ?? [];
      const referrer = n % 3 ? `https://news${skewed(300)}.example/` : "";
      const query = ["qr=1", `utm_campaign=week${skewed(20)}`][n % 7] ?? "";
      const place = [pick(COUNTRIES), `Town ${skewed(40)}`];
      const visitor = [pick(AGENTS), referrer, pick(LANGUAGES), query, ...place];
      segment.add(timeOf(n), Number(id), Math.floor(Math.random() * 2 ** 32), [
        code,
        destination,
        ...visitor,
      ]);
    }
    const name = `${String(timeOf(first)).padStart(15, "0")}-${Buffer.from(segment.id).reverse().toString("hex")}`;
    const path = join(pith.folder, "journal", name);
    writeFileSync(path, segment.finish(instance));
    renameSync(path, `${path}.clicks`);
    waiting.push(`${path}.clicks`);
    if (waiting.length < DAYS_AT_ONCE) continue;
    for (const path of waiting.splice(0)) await gone(path);
    await folded(pith);
    // Over a real year, PostgreSQL would reuse the room of what is rewritten.
    if (pith.postgres) pith.sql("VACUUM visit_block, summary");
  }
  for (const path of waiting) await gone(path);
  await folded(pith);
  return links[0]?.[0] ?? "";
}

function gone(path = ""): Promise<void> {
  return until(async () => !existsSync(path), 200);
}
