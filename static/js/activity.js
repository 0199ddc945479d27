// While the indexer works, keeps its progress current and lets new photos into an idle page.

import { watchEnd } from "./gallery.js";
import { fetchPage, swap } from "./server.js";

const PAUSE_MS = 1000;

const address = location.href;
const isRunning = () => document.getElementById("activity")?.dataset.running === "1";

/** Whether replacing this part would take something away from under the reader. */
function inUse(part) {
  const holding = part.querySelector(".tile :checked, .tile:hover, :focus, details[open]");
  const browsing = part.querySelector(".gallery") && scrollY > innerHeight / 2;
  return holding || browsing || document.getElementById("lightbox").open;
}

async function follow() {
  do {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (document.hidden) continue;
    const parts = [...document.querySelectorAll("[data-follows]")].filter((part) => !inUse(part));
    const page = await fetchPage(parts.length ? address : "/progress");
    swap(document.getElementById("activity"), page);
    for (const part of parts) {
      const changed = page.getElementById(part.id)?.dataset.follows !== part.dataset.follows;
      if ((changed || !part.dataset.follows) && !inUse(part)) swap(part, page);
    }
    watchEnd();
  } while (isRunning());
}

if (isRunning()) follow().catch(() => document.getElementById("activity").replaceChildren());
