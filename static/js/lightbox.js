// Shows a grid's photos large, beside the same panel as the photo's own page and under its URL.

import { on, onKeys, onPlainClick } from "./events.js";
import { loadMore } from "./gallery.js";
import { focusTile } from "./navigation.js";
import { fetchPage } from "./server.js";
import { shownTiles } from "./sheets.js";
import { complain, toast } from "./toast.js";
import { isZoomed, resetZoom } from "./zoom.js";

const SWIPE_PIXELS = 60;

const lightbox = document.getElementById("lightbox");
const canvas = lightbox.querySelector(".canvas");
const side = lightbox.querySelector(".side");
const ownPath = location.pathname;
let gallery = null;
let current = null;

function neighbour(step) {
  const tiles = shownTiles(gallery);
  return tiles[tiles.indexOf(current) + step];
}

function preview(tile) {
  const { src, alt } = tile.querySelector("img");
  return Object.assign(new Image(), { src: src.replace("/thumbnail", "/preview"), alt });
}

async function show(tile) {
  current = tile;
  gallery = tile.closest(".gallery") ?? gallery;
  const address = tile.querySelector(".picture").href;
  const small = Object.assign(new Image(), { src: tile.querySelector("img").src, alt: "" });
  resetZoom(canvas);
  canvas.replaceChildren(small, preview(tile));
  if (lightbox.open) history.replaceState(null, "", address);
  else open(address);
  tile.scrollIntoView({ block: "nearest" });
  side.inert = true; // The panel still belongs to the photo before, so it must take no edits.
  try {
    const page = await fetchPage(`${address}?similar=0`);
    if (current !== tile) return;
    side.replaceChildren(page.querySelector(".panel"));
    side.inert = false;
    const player = page.querySelector("video-player");
    if (player) canvas.append(document.importNode(player, true));
    if (!neighbour(3)) await loadMore();
    if (!neighbour(-3)) await loadMore("prev");
    if (current === tile) prepareNeighbours();
  } catch (error) {
    complain(error);
  }
}

function prepareNeighbours() {
  for (const button of lightbox.querySelectorAll("[data-step]")) {
    const tile = neighbour(Number(button.dataset.step));
    if (!tile && document.activeElement === button) lightbox.focus();
    button.hidden = !tile;
    if (tile) preview(tile);
  }
}

function open(address) {
  history.pushState(null, "", address);
  lightbox.showModal();
  lightbox.focus();
  lightbox.append(toast.parentElement); // Everything outside a modal dialog is inert.
}

function step(direction) {
  const tile = neighbour(direction);
  if (side.contains(document.activeElement)) lightbox.focus();
  if (tile) show(tile);
}

function toggleDetails() {
  side.hidden = !side.hidden;
  lightbox.querySelector("[data-details]").ariaExpanded = String(!side.hidden);
}

function leave() {
  const tile = current;
  current = null;
  lightbox.close();
  side.replaceChildren();
  canvas.replaceChildren(); // A video would play on.
  document.body.append(toast.parentElement);
  focusTile(tile);
}

// On a photo's own page its neighbours are plain links, so that only one panel ever exists.
if (!document.querySelector("main .panel")) {
  onPlainClick("main .picture", (link) => show(link.closest(".tile")));
}
on("click", "[data-step]", (button) => step(Number(button.dataset.step)));
on("click", "[data-close]", () => lightbox.close());
on("click", "[data-details]", toggleDetails);
onKeys(() => current, { ArrowLeft: () => step(-1), ArrowRight: () => step(1), i: toggleDetails });

lightbox.addEventListener("close", () => current && history.back());
addEventListener("popstate", () => {
  if (current) leave();
  else if (location.pathname !== ownPath) location.reload(); // An entry of an earlier lightbox.
});

let touchedAt = 0;
let pinched = false;
canvas.addEventListener("pointerdown", (event) => {
  touchedAt = event.clientX;
  pinched = !event.isPrimary;
});
canvas.addEventListener("pointerup", (event) => {
  const moved = touchedAt - event.clientX;
  const swiped = event.pointerType === "touch" && !pinched && !isZoomed(canvas);
  if (swiped && Math.abs(moved) > SWIPE_PIXELS) step(Math.sign(moved));
});
