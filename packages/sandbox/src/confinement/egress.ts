import { type LookupAddress, type LookupOptions, lookup } from "node:dns";
import type { Server } from "node:http";
import { BlockList, isIP } from "node:net";
import { networkInterfaces } from "node:os";

/** Where a cloud's metadata service lives. */
function linkAddresses(): BlockList {
  const list = new BlockList();
  list.addSubnet("169.254.0.0", 16);
  list.addSubnet("fe80::", 10, "ipv6");
  return list;
}

function ownAddresses(): BlockList {
  const list = new BlockList();
  list.addSubnet("0.0.0.0", 8);
  list.addSubnet("127.0.0.0", 8);
  list.addSubnet("::", 127, "ipv6");
  const interfaces = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  for (const { address, family } of interfaces) {
    list.addAddress(address, family === "IPv6" ? "ipv6" : "ipv4");
  }
  return list;
}

/** The user's own proxy for a host, if they have one. Its credentials stay in this process. */
function userProxyFor(host: string, isPlainHttp: boolean): string | undefined {
  const { env } = process;
  const setting = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const covers = (entry: string): boolean => {
    const domain = entry.replace(/^\*?\./, "").replace(/:\d+$/, "");
    return domain === "*" || (domain !== "" && `.${host.toLowerCase()}`.endsWith(`.${domain}`));
  };
  const exemptions = setting("no_proxy").toLowerCase();
  const isExempt = exemptions.split(/[\s,]+/).some(covers);
  return isExempt ? undefined : setting(isPlainHttp ? "http_proxy" : "https_proxy") || undefined;
}

function isIn(list: BlockList, address: string): boolean {
  return isIP(address) !== 0 && list.check(address, isIP(address) === 6 ? "ipv6" : "ipv4");
}

/** An HTTP proxy, not yet listening, that leads to other machines, and to this one only with `reachesHost`. */
export async function createEgressProxy({ reachesHost = false } = {}): Promise<Server> {
  const { Server: ProxyServer, RequestError } = await import("proxy-chain");
  const link = linkAddresses();
  const own = ownAddresses();
  const isOwn = (host: string): boolean => host === "localhost" || isIn(own, host);
  const isRefused = (host: string): boolean => isIn(link, host) || (isOwn(host) && !reachesHost);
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
      done(error ?? (addresses.some(isRefused) ? refusal() : null), found, family);
    });
  }

  const proxy = new ProxyServer({
    prepareRequestFunction({ hostname, isHttp }) {
      const host = hostname.replace(/^\[|\]$/g, "");
      if (isRefused(host)) throw refusal();
      const upstreamProxyUrl = isOwn(host) ? undefined : userProxyFor(host, isHttp);
      return upstreamProxyUrl
        ? { upstreamProxyUrl }
        : { dnsLookup: guardedLookup as typeof lookup };
    },
  });
  return proxy.server;
}
