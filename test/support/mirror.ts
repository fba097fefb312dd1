// A package mirror on loopback, which real package managers download from.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Serves `files`, by their path below `url`, and only to those who send `authorization`, if that is given. */
export async function startMirror({
  authorization,
  tls,
}: {
  authorization?: string;
  tls?: ServerOptions;
} = {}) {
  const files: Record<string, string | Buffer | object> = {};
  const requests: { method?: string; path: string; authorization?: string }[] = [];
  const serve: RequestListener = ({ method, url = "", headers }, response) => {
    requests.push({ method, path: url, authorization: headers.authorization });
    if (headers.authorization !== authorization) return void response.writeHead(401).end();
    const file = files[url.replace("/repository/", "")];
    if (file === undefined) {
      return void response.writeHead(404).end(`Nothing here for ${headers.authorization}`);
    }
    const isRaw = typeof file === "string" || Buffer.isBuffer(file);
    response.writeHead(200, {
      "content-type": isRaw ? "application/octet-stream" : "application/json",
    });
    response.end(isRaw ? file : JSON.stringify(file));
  };
  const server = tls ? createTlsServer(tls, serve) : createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}/repository/`;
  return { url, files, requests };
}

export function tarball(files: Record<string, string>) {
  const dir = mkdtempSync(join(tmpdir(), "tarball-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  const archive = execFileSync("tar", ["-czf", "-", ...Object.keys(files)], { cwd: dir });
  rmSync(dir, { recursive: true });
  return archive;
}

/** Every file below a folder, as one text. */
export function allTextIn(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join("\n");
}
