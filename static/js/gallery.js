// Loads further pages as the reader nears them, unfolds bursts, and marks the tiles of edits.

import { announce, onPlainClick } from "./events.js";
import { fetchPage } from "./server.js";
import { addSheet, allTiles, rejustify } from "./sheets.js";
import { complain } from "./toast.js";

let loading = null;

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
    const seen = new Set(allTiles(gallery).map((tile) => tile.dataset.photo));
    for (const tile of [...sheet.children]) if (seen.has(tile.dataset.photo)) tile.remove();
    addSheet(gallery, sheet);
  }
  nearEnd.unobserve(pager);
  if (fresh) pager.replaceWith(fresh);
  else pager.remove();
  watchEnd();
  announce("grown");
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

watchEnd();
