// Loads further pages as the reader nears them, unfolds bursts, and marks the tiles of edits.
//
// Each page stays a sheet of its own, which the browser skips while it is out of sight. That
// keeps 10,000 tiles smooth. A sheet's unfinished last row moves down to the next sheet.

import { announce, onPlainClick } from "./events.js";
import { fetchPage } from "./server.js";
import { complain } from "./toast.js";

const RESIZE_PAUSE_MS = 200;

let loading = null;

export function shownTiles(gallery) {
  return [...gallery.querySelectorAll(".tile:not([hidden])")];
}

/** Append the next page to the gallery, if there is one. */
export function loadMore() {
  const next = document.querySelector(".endless a[rel=next]");
  if (!next) return Promise.resolve();
  loading ??= fetchPage(next.href)
    .then((page) => next.isConnected && append(page))
    .catch(complain)
    .finally(() => (loading = null));
  return loading;
}

function append(page) {
  const gallery = document.querySelector(".endless .gallery");
  const pager = document.querySelector(".endless .pager:has([rel=next])");
  const fresh = page.querySelector(".endless .pager:has([rel=next])");
  const sheet = page.querySelector(".endless .sheet");
  if (sheet) {
    // An edit or the indexer may have shifted the ranking since the page before was fetched.
    const seen = new Set([...gallery.querySelectorAll(".tile")].map((tile) => tile.dataset.photo));
    for (const tile of [...sheet.children]) if (seen.has(tile.dataset.photo)) tile.remove();
    gallery.append(sheet);
    carryLastRow(sheet.previousElementSibling);
  }
  nearEnd.unobserve(pager);
  if (fresh) pager.replaceWith(fresh);
  else pager.remove();
  watchEnd();
  announce("grown");
}

function carryLastRow(sheet) {
  const tiles = shownTiles(sheet);
  if (!tiles.length || !sheet.nextElementSibling) return;
  const focused = document.activeElement;
  const boxes = tiles.map((tile) => tile.getBoundingClientRect());
  const first = boxes.findIndex((box) => box.top === boxes.at(-1).top);
  const all = [...sheet.children];
  sheet.nextElementSibling.prepend(...all.slice(all.indexOf(tiles[first])));
  if (first === 0) sheet.remove();
  else sheet.style.containIntrinsicBlockSize = `auto ${boxes[first - 1].bottom - boxes[0].top}px`;
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function rejustify() {
  document.querySelectorAll(".endless .sheet").forEach(carryLastRow);
}

const nearEnd = new IntersectionObserver(
  (entries) => entries.some((entry) => entry.isIntersecting) && loadMore(),
  { rootMargin: "1500px" },
);

export function watchEnd() {
  const pager = document.querySelector(".endless .pager:has([rel=next])");
  if (pager) nearEnd.observe(pager);
}

onPlainClick("[data-burst]", (link) => {
  let tile = link.closest(".tile");
  const box = tile.querySelector("input");
  const ticked = box?.checked;
  if (box) box.value = tile.dataset.photo;
  tile.querySelector(".picture").focus({ preventScroll: true });
  link.remove();
  while ((tile = tile.nextElementSibling)?.hidden) {
    tile.hidden = false;
    if (ticked) tile.querySelector("input").checked = true;
  }
  rejustify();
});

document.addEventListener("edited", ({ detail: { tags = [], photos = [], state, edit } }) => {
  const edited = new Set(photos.map(String));
  for (const tag of tags) {
    for (const tile of document.querySelectorAll(`.gallery[data-tags~="${tag}"] .tile`)) {
      if (edited.has(tile.dataset.photo)) Object.assign(tile.dataset, { state, edit });
    }
  }
});

document.addEventListener("undone", ({ detail: { edit } }) => {
  for (const tile of document.querySelectorAll(`.tile[data-edit="${edit}"]`)) {
    delete tile.dataset.state;
    delete tile.dataset.edit;
  }
});

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(rejustify, RESIZE_PAUSE_MS);
});

watchEnd();
