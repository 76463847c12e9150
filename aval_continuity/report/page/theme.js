/** The system's theme, unless the reader has chosen the other. */
const theme = {
  apply() {
    document.documentElement.dataset.theme = stored.get("theme") ?? "";
  },

  toggle() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (stored.get("theme") ?? system) === "dark" ? "light" : "dark";
    stored.set("theme", chosen === system ? "" : chosen);
    theme.apply();
  },
};

stored.watch(theme.apply);
