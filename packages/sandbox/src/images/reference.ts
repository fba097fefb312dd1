import { resolve } from "node:path";
import { expandHome } from "@dhelix-e2e/base/input";

/** An image as one run fixed it. */
export interface PinnedImage {
  /** For skopeo. A registry's holds the digest, and a file's is absolute. */
  reference: string;
  digest: string;
}

/** Takes `oci:DIR:TAG` and `docker-archive:FILE`; leaves `docker://debian`. */
const ON_DISK = /^(oci|oci-archive|docker-archive|dir):([^:]+)(.*)$/s;

/** The same reference from any folder, where it named a path relative to `folder`. */
export function absoluteImage(reference: string, folder: string): string {
  const [, transport, path = "", tag] = ON_DISK.exec(reference) ?? [];
  return transport ? `${transport}:${resolve(folder, expandHome(path))}${tag}` : reference;
}
