// Remembers the reader's place in a long gallery, shows it on the scrubber, and lets a finger drag
// the scrubber. The address names the page that is in view, so it can be reloaded or shared.

import { on } from "./events.js";
import { firstInView, keepInPlace } from "./sheets.js";

const PAUSE_MS = 150;

const lightbox = document.getElementById("lightbox");

function remember() {
  const tile = !lightbox.open && firstInView(".endless .tile[data-page]");
  if (!tile) return;
  const address = new URL(location);
  address.hash = "";
  if (tile.dataset.page === "1") address.searchParams.delete("page");
  else address.searchParams.set("page", tile.dataset.page);
  const place = { photo: tile.dataset.photo, top: tile.getBoundingClientRect().top };
  history.scrollRestoration = "manual";
  history.replaceState(scrollY ? place : null, "", address);
  mark("aria-current", document.querySelector(`.scrubber [data-month="${tile.dataset.month}"]`));
}

function mark(attribute, link) {
  document.querySelector(`.scrubber [${attribute}]`)?.removeAttribute(attribute);
  link?.setAttribute(attribute, "true");
}

let waiting;
addEventListener("scroll", () => {
  clearTimeout(waiting);
  waiting = setTimeout(remember, PAUSE_MS);
});
// Following a link or opening the lightbox may come before that pause is over.
document.addEventListener("click", remember, { capture: true });

const { photo, top } = history.state ?? {};
const month = location.hash.slice(1);

/** Scroll to where the reader was, or to the month that the address named, if there is either. */
export function returnToPlace() {
  const tile = document.querySelector(`.endless .tile[data-photo="${photo}"]`);
  const opening = document.querySelector(".endless") && document.getElementById(month);
  if (tile) keepInPlace(tile, top);
  else opening?.scrollIntoView();
  return Boolean(tile ?? opening);
}

function monthAt(scrubber, { clientY }) {
  const links = [...scrubber.querySelectorAll("a")];
  return links.find((link) => link.getBoundingClientRect().bottom > clientY) ?? links.at(-1);
}

on("dragstart", ".scrubber", (_, event) => event.preventDefault());
on("pointermove", ".scrubber", (scrubber, event) => {
  if (event.buttons) mark("data-pointed", monthAt(scrubber, event));
});
on("pointerup", ".scrubber", (scrubber) => {
  const dragged = scrubber.querySelector("[data-pointed]");
  mark("data-pointed", null);
  dragged?.click();
});
