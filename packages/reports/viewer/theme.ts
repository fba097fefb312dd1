const KEY = "dhelix-e2e-theme";
const root = document.documentElement;

/** A sandboxed frame throws on any use of storage; the theme then lasts until the page is closed. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

export function restoreTheme(): void {
  withStorage((storage) => {
    const theme = storage.getItem(KEY);
    if (theme) root.dataset.theme = theme;
  });
}

export function toggleTheme(): void {
  const current =
    root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const theme = current === "dark" ? "light" : "dark";
  root.dataset.theme = theme;
  withStorage((storage) => storage.setItem(KEY, theme));
}
