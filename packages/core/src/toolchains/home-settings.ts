/** The files and variables that point each tool at its private cache, the mirrors, the proxy and the certificates. */
import { join } from "node:path";
import type { Mirror } from "./user-settings.ts";

const NPM_CERTIFICATES = ".certificates/npm.pem";
const JAVA_CERTIFICATES = ".certificates/java.jks";
export const WHEELS = ".wheels";

export interface Connections {
  /** With no credentials. */
  mirrors: readonly Omit<Mirror, "authorization">[];
  proxyUrl?: string;
  npmCertificates?: string;
  javaTrustStore?: Buffer;
  /** Take what the cache knows of a package without asking whether there is something newer. */
  preferOffline: boolean;
  /** There is no network, so a tool should not spend minutes on finding that out. */
  isOffline?: boolean;
}

export interface HomeSettings {
  /** By path below HOME. */
  files: Record<string, string | Buffer>;
  env: Record<string, string>;
}

type WithMirrors = Pick<Connections, "mirrors">;

const mirrorsFor = (tool: Mirror["tool"], { mirrors }: WithMirrors): Connections["mirrors"] =>
  mirrors.filter((mirror) => mirror.tool === tool);

/** As in Maven, a mirror that names Central outranks one that matches it by a wildcard. */
function centralMirror(connections: WithMirrors): string | undefined {
  const possible = mirrorsFor("maven", connections).filter((one) => !/!central\b/.test(one.serves));
  const serving = (pattern: RegExp): string | undefined =>
    possible.find(({ serves }) => pattern.test(serves))?.url;
  return serving(/^central$/) ?? serving(/(^|,)\s*(central|(external:)?\*)\s*(,|$)/);
}

/** Where each tool that files its downloads by address will fetch from, if that is not its default. */
export function addressesOf(connections: WithMirrors): Record<string, string | undefined> {
  const urls = (tool: Mirror["tool"]): string[] =>
    mirrorsFor(tool, connections).map((one) => one.url);
  return { gradle: centralMirror(connections), npm: urls("npm").join(), pub: urls("pub").join() };
}

function element(name: string, fields: Record<string, string>): string {
  const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const children = Object.entries(fields).map(
    ([field, value]) => `<${field}>${escaped(value)}</${field}>`,
  );
  return `    <${name}>${children.join("")}</${name}>\n`;
}

function mavenSettings(connections: Connections, proxy: URL | undefined): string {
  const mirrors = mirrorsFor("maven", connections).map(({ serves, url }, at) =>
    element("mirror", { id: `mirror-${at}`, mirrorOf: serves, url }),
  );
  const nonProxyHosts = "localhost|127.0.0.1";
  const where = proxy && { host: proxy.hostname, port: proxy.port, nonProxyHosts };
  const proxies = where
    ? ["http", "https"].map((id) => element("proxy", { id, protocol: id, ...where }))
    : [];
  return `<settings>
  <interactiveMode>false</interactiveMode>
  <mirrors>\n${mirrors.join("")}  </mirrors>
  <proxies>\n${proxies.join("")}  </proxies>
</settings>
`;
}

/** Gradle has no mirror setting, so this rewrites Maven Central wherever a build declares it. */
function gradleInitScript(url: string): string {
  return `def redirect = { repositories ->
    repositories.withType(MavenArtifactRepository).configureEach { repository ->
        if (repository.url?.toString() == ArtifactRepositoryContainer.MAVEN_CENTRAL_URL) {
            repository.url = new URI('${url.replaceAll("'", "%27")}')
            repository.allowInsecureProtocol = ${url.startsWith("http:")}
        }
    }
}
beforeSettings { settings ->
    redirect(settings.pluginManagement.repositories)
    redirect(settings.dependencyResolutionManagement.repositories)
}
allprojects { project ->
    redirect(project.buildscript.repositories)
    redirect(project.repositories)
}
`;
}

function npmrc(home: string, connections: Connections): string {
  const lines = [
    // Else a lock file would name a mirror or a relay that the next machine does not have.
    "omit-lockfile-registry-resolved=true",
    // A package that does not exist is never cached, and npm would spend over a minute asking for it again.
    ...(connections.preferOffline || connections.isOffline
      ? ["prefer-offline=true", "fetch-retry-maxtimeout=1000", "fetch-retry-mintimeout=200"]
      : []),
    ...mirrorsFor("npm", connections).map(
      ({ serves, url }) => `${serves && `${serves}:`}registry=${url}`,
    ),
    ...(connections.npmCertificates ? [`cafile=${join(home, NPM_CERTIFICATES)}`] : []),
  ];
  return `${lines.join("\n")}\n`;
}

function javaOptions(home: string, proxy: URL | undefined, hasTrustStore: boolean): string {
  const options = [
    // Java asks the password file, not HOME, and would find the user's own caches.
    `-Duser.home=${home}`,
    // Builds are short: the optimising compiler costs them more than it saves.
    "-XX:TieredStopAtLevel=1",
    ...(proxy ? ["http", "https"] : []).flatMap((scheme) => [
      `-D${scheme}.proxyHost=${proxy?.hostname}`,
      `-D${scheme}.proxyPort=${proxy?.port}`,
    ]),
    ...(hasTrustStore ? [`-Djavax.net.ssl.trustStore=${join(home, JAVA_CERTIFICATES)}`] : []),
  ];
  return options.map((option) => (/[\s']/.test(option) ? `"${option}"` : option)).join(" ");
}

/** `home` is the folder as confined processes see it. */
export function homeSettings(home: string, connections: Connections): HomeSettings {
  const { proxyUrl, npmCertificates, javaTrustStore } = connections;
  const proxy = proxyUrl === undefined ? undefined : new URL(proxyUrl);
  const central = centralMirror(connections);
  const [pub] = mirrorsFor("pub", connections);
  const [pip] = mirrorsFor("pip", connections);
  const [go] = mirrorsFor("go", connections);
  return {
    files: {
      ".m2/settings.xml": mavenSettings(connections, proxy),
      ".gradle/gradle.properties":
        "org.gradle.daemon=false\norg.gradle.welcome=never\norg.gradle.vfs.watch=false\n",
      // pip warns of a folder of wheels that does not exist.
      [`${WHEELS}/.keep`]: "",
      ".npmrc": npmrc(home, connections),
      ...(central && { ".gradle/init.d/mirror.gradle": gradleInitScript(central) }),
      ...(npmCertificates && { [NPM_CERTIFICATES]: npmCertificates }),
      ...(javaTrustStore && { [JAVA_CERTIFICATES]: javaTrustStore }),
    },
    env: {
      JAVA_TOOL_OPTIONS: javaOptions(home, proxy, javaTrustStore !== undefined),
      GRADLE_USER_HOME: join(home, ".gradle"),
      GOMODCACHE: join(home, "go/pkg/mod"),
      CARGO_HOME: join(home, ".cargo"),
      PIP_WHEEL_DIR: join(home, WHEELS),
      PIP_FIND_LINKS: join(home, WHEELS),
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      ...(pip && { PIP_INDEX_URL: pip.url }),
      ...(go && { GOPROXY: go.url }),
      ...(connections.isOffline && {
        PIP_NO_INDEX: "1",
        CARGO_NET_OFFLINE: "true",
        GOPROXY: `file://${join(home, "go/pkg/mod/cache/download")}`,
        GOSUMDB: "off",
      }),
      ...(pub && { PUB_HOSTED_URL: pub.url.replace(/\/$/, "") }),
    },
  };
}
