import { type LookupAddress, type LookupOptions, lookup } from "node:dns";
import type { Server } from "node:http";
import { BlockList, isIP } from "node:net";
import { networkInterfaces } from "node:os";

/** This machine and its link: where other sessions, local services and cloud metadata live. */
function localAddresses(): BlockList {
  const list = new BlockList();
  list.addSubnet("0.0.0.0", 8);
  list.addSubnet("127.0.0.0", 8);
  list.addSubnet("169.254.0.0", 16);
  list.addSubnet("::", 127, "ipv6");
  list.addSubnet("fe80::", 10, "ipv6");
  for (const { address, family } of Object.values(networkInterfaces()).flatMap(
    (entries) => entries ?? [],
  )) {
    list.addAddress(address, family === "IPv6" ? "ipv6" : "ipv4");
  }
  return list;
}

/** The user's own proxy for a host, if they have one. Its credentials stay in this process. */
export function userProxyFor(
  host: string,
  isPlainHttp: boolean,
  env: NodeJS.ProcessEnv,
): string | undefined {
  const setting = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const isExempt = setting("no_proxy")
    .split(/[\s,]+/)
    .map((entry) =>
      entry
        .replace(/^\*?\./, "")
        .replace(/:\d+$/, "")
        .toLowerCase(),
    )
    .some(
      (entry) => entry === "*" || (entry !== "" && `.${host.toLowerCase()}`.endsWith(`.${entry}`)),
    );
  return isExempt ? undefined : setting(isPlainHttp ? "http_proxy" : "https_proxy") || undefined;
}

/** An HTTP proxy, not yet listening, that leads anywhere but back to this machine. */
export async function createEgressProxy(): Promise<Server> {
  const { Server: ProxyServer, RequestError } = await import("proxy-chain");
  const local = localAddresses();
  const isLocal = (address: string): boolean =>
    local.check(address, isIP(address) === 6 ? "ipv6" : "ipv4");
  // The library knows its own error by name, which bundling changes.
  const refusal = (): Error =>
    Object.assign(new RequestError("A sandbox cannot reach services on its host.", 403), {
      name: "RequestError",
    });

  function guardedLookup(
    host: string,
    options: LookupOptions,
    done: (error: Error | null, address: string | LookupAddress[], family?: number) => void,
  ): void {
    lookup(host, options, (error, found, family) => {
      const addresses = Array.isArray(found) ? found.map(({ address }) => address) : [found];
      done(error ?? (addresses.some(isLocal) ? refusal() : null), found, family);
    });
  }

  const proxy = new ProxyServer({
    prepareRequestFunction({ hostname, isHttp }) {
      const host = hostname.replace(/^\[|\]$/g, "");
      if (host === "localhost" || (isIP(host) !== 0 && isLocal(host))) throw refusal();
      const upstreamProxyUrl = userProxyFor(host, isHttp, process.env);
      return upstreamProxyUrl
        ? { upstreamProxyUrl }
        : { dnsLookup: guardedLookup as typeof lookup };
    },
  });
  // The library takes a connection without a peer address for a dead one, and a unix socket never has one.
  return proxy.server.prependListener("connection", (socket) => {
    Object.defineProperty(socket, "remoteAddress", { value: "sandbox" });
  });
}
