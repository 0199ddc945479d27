// Loads further pages as the reader nears them, unfolds bursts, and marks the tiles of edits.

import { announce, onPlainClick } from "./events.js";
import { fetchPage } from "./server.js";
import { allTiles, extend, firstInView, keepInPlace, rejustify } from "./sheets.js";
import { returnToPlace } from "./timeline.js";
import { complain } from "./toast.js";

const loading = {};

/** Add the next page to the end of the gallery, or with "prev" the one before to its start. */
export function loadMore(side = "next") {
  const link = document.querySelector(`.endless .pager.${side} [rel=${side}]`);
  if (!link) return Promise.resolve();
  loading[side] ??= fetchPage(link.href)
    .then((page) => link.isConnected && add(page, side))
    .catch(complain)
    .finally(() => (loading[side] = null));
  return loading[side];
}

function add(page, side) {
  const gallery = document.querySelector(".endless .gallery");
  const [pager, freshPager] = [document, page].map((d) => d.querySelector(`.endless .pager.${side}`));
  const fresh = page.querySelector(".endless .gallery");
  const anchor = firstInView(".endless .tile");
  const top = anchor?.getBoundingClientRect().top;
  // An edit or the indexer may have shifted the ranking since the pages beside it were fetched.
  const seen = new Set(allTiles(gallery).map((tile) => tile.dataset.photo));
  for (const tile of allTiles(page)) if (seen.has(tile.dataset.photo)) tile.remove();
  nearEnd.unobserve(pager);
  if (freshPager) pager.replaceWith(freshPager);
  else pager.remove();
  if (fresh) extend(gallery, fresh, side === "next");
  if (anchor && side === "prev") keepInPlace(anchor, top);
  watchEnds();
  announce("grown");
}

const nearEnd = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) loadMore(target.matches(".prev") ? "prev" : "next");
    }
  },
  { rootMargin: "1500px" },
);

export function watchEnds() {
  for (const pager of document.querySelectorAll(".endless .pager")) nearEnd.observe(pager);
}

onPlainClick("[data-burst]", (link) => {
  let tile = link.closest(".tile");
  const sheet = tile.parentElement;
  const box = tile.querySelector("input");
  const ticked = box?.checked;
  if (box) box.value = tile.dataset.photo;
  tile.querySelector(".picture").focus({ preventScroll: true });
  link.remove();
  while ((tile = tile.nextElementSibling)?.hidden) {
    tile.hidden = false;
    if (ticked) tile.querySelector("input").checked = true;
  }
  rejustify(sheet);
});

document.addEventListener("edited", ({ detail: { tags = [], photos = [], state, edit } }) => {
  const edited = new Set(photos.map(String));
  for (const tag of tags) {
    const galleries = [...document.querySelectorAll(`.gallery[data-tags~="${tag}"]`)];
    for (const tile of galleries.flatMap(allTiles)) {
      if (edited.has(tile.dataset.photo)) Object.assign(tile.dataset, { state, edit });
    }
  }
});

document.addEventListener("undone", ({ detail: { edit } }) => {
  for (const tile of allTiles(document).filter((tile) => tile.dataset.edit === String(edit))) {
    delete tile.dataset.state;
    delete tile.dataset.edit;
  }
});

// The place may be near either end of its page, where the window cannot yet scroll far enough.
if (returnToPlace()) Promise.all([loadMore(), loadMore("prev")]).then(returnToPlace);
watchEnds();
