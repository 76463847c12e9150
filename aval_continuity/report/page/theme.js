// The system's theme, unless the reader has chosen the other. This runs while the page is still loading.

import { sourceOf } from "./dom.js";
import { stored } from "./stored.js";

function apply() {
  document.documentElement.dataset.theme = stored.get("theme") ?? "";
}

addEventListener("click", (event) => {
  if (!sourceOf(event, "#theme")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (stored.get("theme") ?? system) === "dark" ? "light" : "dark";
  stored.set("theme", chosen === system ? null : chosen);
  apply();
});
stored.watch(apply);
