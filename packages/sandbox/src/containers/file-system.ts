/** A container's files: the image under one writable layer, with the workspace and the host's guests mounted on it. */
import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { resolveInside } from "../confinement/image-root.ts";
import { FIXED_FOLDERS, hostMounts, pathInImage } from "../confinement/mounts.ts";
import type { Folders, SandboxOptions } from "../confinement/sandbox.ts";
import type { Holder } from "../host/host-tools.ts";
import { ROOT } from "../host/owner.ts";
import { readFound } from "../workspace/files.ts";
import { isWithin, outermost } from "../workspace/paths.ts";
import { type Account, accountOf, UnusableImage } from "./accounts.ts";
import type { BuiltImage } from "./build.ts";
import { GUEST_FOLDER, hostCertificates } from "./certificates.ts";
import type { Walls } from "./walls.ts";

export interface FileSystemOptions extends Omit<SandboxOptions, "image" | "installations"> {
  image: BuiltImage;
  /** The agent's user and folder, where they are not the image's. */
  user?: string;
  workdir?: string;
  /** Set over the image's variables. They never apply to a program of the host. */
  env?: Record<string, string>;
  /** The folders over which `enter` may mount. No process inside can move or remove them. */
  privateFolders?: readonly string[];
}

const HOSTS = "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n";

/**
 * Runs with the owner's powers in the layer's folder, before any process of the task. `check` keeps a link of the image
 * from leading it to the host. Its arguments are steps of three words.
 */
const MOUNT_ALL = `
cd -P "$1"; root=$2; agent=$3; options=$4; shift 4
umask 022
chown "$root" written
mount -n -t overlay -o "lowerdir=image,upperdir=written,workdir=work,volatile,nodev,$options" overlay root
top=$PWD/root
check() { [ "$(realpath -m "$top$1")" = "$top$1" ] || { echo "$1 is a link in the image" >&2; exit 1; }; }
folder() { [ -d "$top$1" ] || { folder "\${1%/*}" "$root"; mkdir "$top$1"; chown "$2" "$top$1"; }; }
while [ $# -gt 0 ]; do
  [ "$1" = file ] && rm -f "$top$2"
  check "$2"
  case $1 in
    etc) folder "$2" "$root" ;;
    file) printf %s "$3" > "$top$2"; chown "$root" "$top$2" ;;
    tmp) [ -d "$top$2" ] || { folder "$2" "$root"; chmod 1777 "$top$2"; } ;;
    own) folder "$2" "$agent" ;;
    copy) cp -a --reflink=auto "$top$2/." "$3"; mount -n --bind "$3" "$top$2" ;;
    pin) folder "$2" "$root"; mount -n --rbind "$top$2" "$top$2" ;;
    show)
      if [ -d "$3" ]; then folder "$2" "$root"; else folder "\${2%/*}" "$root"; [ -e "$top$2" ] || : > "$top$2"; fi
      mount -n --rbind "$3" "$top$2" ;;
  esac
  shift 3
done
cd /`;

type Step = [kind: string, path: string, detail: string];

const withParents = (path: string): string[] =>
  path === "/" ? [] : [...withParents(posix.dirname(path)), path];

export class FileSystem {
  readonly agent: Account;
  readonly inside: Folders;
  /** On the host. It holds all that is written outside the workspace. */
  readonly folder: string;
  /** On the host. What is put here is seen, read-only, in GUEST_FOLDER. */
  readonly guestFolder: string;
  readonly root: string;

  /** Throws UnusableImage. */
  constructor(private readonly options: FileSystemOptions) {
    const { folders, image, user = image.user, workdir = image.workdir, env } = options;
    this.folder = `${folders.tmp}-layers`;
    this.guestFolder = join(this.folder, "guest");
    this.root = join(this.folder, "root");
    this.agent = accountOf(user, this.imageText("/etc/passwd"), this.imageText("/etc/group"));
    const workspace = this.resolve(workdir);
    const usual = this.resolve(env?.HOME ?? image.environment.HOME ?? this.agent.home ?? "/");
    // An agent's own settings are no part of its work.
    const isUnfit = usual === "/" || (workspace !== "/" && isWithin(workspace, usual));
    const home = isUnfit ? this.resolve(FIXED_FOLDERS.home) : usual;
    this.inside = { workspace, home, tmp: FIXED_FOLDERS.tmp };
  }

  /** The path without the image's links. */
  resolve(path: string): string {
    const resolved = resolveInside(this.options.image.rootfs, path);
    if (resolved === undefined) throw new UnusableImage(`${path} is a loop of links in the image.`);
    return resolved;
  }

  private imageText(path: string): string {
    return (
      readFound(Buffer.from(join(this.options.image.rootfs, this.resolve(path))))?.toString() ?? ""
    );
  }

  /** A host path keeps its name, unless it would meet the workspace or lie where only root can go. */
  readonly pathInside = (hostPath: string): string => {
    const { workspace } = this.inside;
    const meetsWork = isWithin(workspace, hostPath) || isWithin(hostPath, workspace);
    const isClosed = this.agent.uid !== 0 && isWithin("/root", hostPath);
    const moves = posix.isAbsolute(hostPath) && ((workspace !== "/" && meetsWork) || isClosed);
    return moves ? join("/host", hostPath) : pathInImage(hostPath);
  };

  private makeFolders(): void {
    const { folders, image, environment } = this.options;
    // No other user of the host may get at a setuid file that the container makes.
    chmodSync(dirname(folders.workspace), 0o700);
    mkdirSync(this.folder, { mode: 0o700 });
    for (const name of ["written", "work", "root", "stage", "guest", "guest/home"]) {
      mkdirSync(join(this.folder, name));
      chmodSync(join(this.folder, name), 0o755);
    }
    symlinkSync(image.rootfs, join(this.folder, "image"));
    const certificates = join(this.guestFolder, "certificates.pem");
    writeFileSync(certificates, hostCertificates(environment));
    chmodSync(certificates, 0o644);
    // The image's own settings for git count.
    rmSync(join(folders.home, ".gitconfig"), { force: true });
  }

  /** Mounts it all at `root`, for the container's first process. */
  mount(walls: Walls): Promise<Holder> {
    const { folders, image, privateFolders = [] } = this.options;
    const { workspace, home, tmp } = this.inside;
    const { owner } = walls;
    this.makeFolders();
    // Bubblewrap makes the read-only mounts here, since it does so for those below them too.
    const staged = (path: string): string => join(this.folder, "stage", path);
    const guests = hostMounts({ ...this.options, environment: {}, image }, (path) =>
      staged(this.pathInside(path)),
    );
    const mounts = [
      ["--tmpfs", staged("/"), ...systemMounts(staged)],
      ["--ro-bind", this.guestFolder, staged(GUEST_FOLDER)],
      ["--ro-bind", folders.home, staged(`${GUEST_FOLDER}/home`)],
      guests.below,
      guests.above,
    ];
    const shown = outermost(["/proc", "/dev", GUEST_FOLDER, ...guests.paths.map(this.pathInside)]);
    const pinned = new Set(privateFolders.flatMap((path) => withParents(this.resolve(path))));
    const steps: Step[] = [
      ["etc", this.resolve("/etc"), ""],
      ["file", join(this.resolve("/etc"), "hosts"), HOSTS],
      ["tmp", this.resolve(tmp), ""],
      ["own", home, ""],
      ...(workspace === "/"
        ? []
        : ([
            ["own", workspace, ""],
            ["copy", workspace, folders.workspace],
          ] as Step[])),
      ...[...pinned].map((path): Step => ["pin", path, ""]),
      ...shown.map((path): Step => ["show", this.resolve(path), staged(path)]),
    ];
    // Without its redirects, an overlay cannot rename a folder of the image. Only root may have them.
    const overlay = owner.isRoot ? "redirect_dir=on" : "userxattr";
    const args = [this.folder, owner.nameOf(ROOT), owner.nameOf(this.agent), overlay];
    return walls.startInit(mounts.flat(), MOUNT_ALL, [...args, ...steps.flat()]);
  }
}

/** Bubblewrap's arguments for /proc and /dev. */
export function systemMounts(at: (path: string) => string): string[] {
  return [
    ["--proc", at("/proc"), "--ro-bind", "/proc/sys", at("/proc/sys")],
    ["--dev", at("/dev"), "--perms", "1777", "--tmpfs", at("/dev/shm")],
  ].flat();
}
