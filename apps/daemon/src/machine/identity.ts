/**
 * What a state folder goes by on a Redis. It is chosen once and stored, since a host's name changes with its network,
 * and two containers may have the same.
 */
import { createHash, randomBytes } from "node:crypto";
import { existsSync, linkSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base/atomic-write";
import { codeOf } from "@dhelix-e2e/base/errors";
import { parseRunFile, RunStore } from "@dhelix-e2e/core/run/store/store";

export interface Identity {
  formatVersion: number;
  name: string;
  /** Runs that were queued under these names are its own too. */
  formerNames: string[];
}

export const shortHash = (text: string, length: number): string =>
  createHash("sha256").update(text).digest("hex").slice(0, length);

/** The same before the folder exists and after, by whatever link it is reached. */
export function canonical(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(canonical(dirname(path)), basename(path));
}

const textOf = (path: string): string => (existsSync(path) ? readFileSync(path, "utf8") : "");

/** A state folder that is copied, or that several systems mount, has an identity for each place. */
function identityFile(home: string): string {
  const place = `${textOf("/etc/machine-id")} ${canonical(home)}`;
  return join(home, "machines", `${shortHash(place, 12)}.json`);
}

/** Before names were stored, they were the host's name and a hash of the folder. These are the ones that it used. */
function unstoredNames(home: string, host: string): string[] {
  const suffix = `-${shortHash(canonical(home), 6)}`;
  const daemons = join(home, "daemon");
  const logged = (existsSync(daemons) ? readdirSync(daemons) : [])
    .map((name) => textOf(join(daemons, name, "daemon.log")))
    .flatMap((log) => log.match(/(?<="worker":")[\w.-]+/g) ?? []);
  // Another origin may be that of another machine's run, which a worker also stores.
  const own = host + suffix;
  const store = new RunStore(home);
  const placements = store.ids().map((id) => textOf(join(store.runDir(id), "queue.json")));
  const origins = placements.some((text) => text.includes(`"origin":"${own}"`)) ? [own] : [];
  return [...new Set([...origins, ...logged])].filter((name) => name.endsWith(suffix));
}

function chooseIdentity(home: string): Identity {
  const host = hostname().replace(/[^\w.-]/g, "-");
  const used = unstoredNames(home, host);
  // Keeping the name keeps a daemon that still runs under it, and a schedule's overdue firing.
  const [name = `${host}-${randomBytes(4).toString("hex")}`, ...formerNames] = used;
  return { formatVersion: 1, name, formerNames };
}

/** Of several commands that ask first at the same time, one chooses and all get its choice. */
export function identityOf(home: string): Identity {
  const path = identityFile(home);
  if (!existsSync(path)) {
    const draft = `${path}.${process.pid}.tmp`;
    try {
      writeAtomically(draft, JSON.stringify(chooseIdentity(home)), { durable: true });
      linkSync(draft, path);
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return parseRunFile<Identity>(readFileSync(path, "utf8"), path);
}
