const packaged = (debian: string, homebrew = debian): string =>
  process.platform === "darwin" ? `brew install ${homebrew}` : `sudo apt-get install ${debian}`;

const JDK = `a JDK, 17 or later: ${packaged("default-jdk-headless", "openjdk@17")}`;
const RUST = "Rust, from https://rustup.rs";
const NODE = "Node.js 20.19 or later, from https://nodejs.org";

const HINTS = new Map([
  [
    "android",
    "the Android SDK, from https://developer.android.com/studio, with ANDROID_HOME set to it",
  ],
  [
    "chromium",
    "Chrome, Edge, or a Chromium that is no snap: npx playwright-core install chromium, or name one in CHROME_PATH",
  ],
  ["cargo", RUST],
  ["go", "Go, from https://go.dev/dl"],
  ["python3", packaged("python3-venv", "python")],
  ["rustc", RUST],
  ["ndk", "the Android NDK, from Android Studio's SDK Manager, or name one in ANDROID_NDK_HOME"],
  ["skopeo", packaged("skopeo")],
  ["umoci", packaged("umoci")],
  ["buildah", packaged("buildah")],
  ["newuidmap", packaged("uidmap")],
  ["newgidmap", packaged("uidmap")],
  ["nsenter", packaged("util-linux")],
  ["setpriv", packaged("util-linux")],
  ["unshare", packaged("util-linux")],
  ["bwrap", packaged("bubblewrap")],
  ["dart", "the Dart SDK, from https://dart.dev/get-dart"],
  ["flutter", "the Flutter SDK, from https://docs.flutter.dev/install"],
  ["git", packaged("git")],
  [
    "gradle",
    "Gradle 8 or later, from https://gradle.org/install, or: conda install -c conda-forge gradle",
  ],
  ["java", JDK],
  ["javac", JDK],
  ["mvn", packaged("maven")],
  ["node", NODE],
  ["npm", NODE],
  ["redis-server", packaged("redis-server", "redis")],
]);

export function installHint(program: string): string {
  return HINTS.get(program) ?? "install it, and put it on PATH";
}
