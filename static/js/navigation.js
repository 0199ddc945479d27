// The keyboard in a grid, and the keys that work on every page.

import { onKeys } from "./events.js";
import { shownTiles } from "./sheets.js";

const lightbox = document.getElementById("lightbox");
const searchBox = document.getElementById("query");

export function focusedTile() {
  return document.activeElement.closest(".tile");
}

export function focusTile(tile) {
  tile?.querySelector(".picture").focus({ preventScroll: true });
  tile?.scrollIntoView({ block: "nearest" });
}

function move(choose) {
  const tile = focusedTile();
  if (!tile) return focusTile(firstInView());
  const tiles = shownTiles(tile.closest(".gallery"));
  focusTile(choose(tiles, tiles.indexOf(tile)));
}

function firstInView() {
  const pastTop = (element) => element.getBoundingClientRect().bottom > innerHeight / 4;
  return [...document.querySelectorAll("main .tile")].find(pastTop);
}

/** The tile in the row above or below whose middle is nearest to this one's. */
function inNextRow(tiles, index, direction) {
  const from = tiles[index].getBoundingClientRect();
  const distance = (box) => Math.abs(box.left + box.right - from.left - from.right);
  let best = null;
  for (let i = index + direction; tiles[i]; i += direction) {
    const box = tiles[i].getBoundingClientRect();
    if (Math.abs(box.top - from.top) < 2) continue;
    if (best && Math.abs(box.top - best.box.top) >= 2) break;
    if (!best || distance(box) < distance(best.box)) best = { box, tile: tiles[i] };
  }
  return best?.tile;
}

onKeys(() => !lightbox.open && document.querySelector("main .tile"), {
  ArrowLeft: () => move((tiles, index) => tiles[index - 1]),
  ArrowRight: () => move((tiles, index) => tiles[index + 1]),
});

// Up and down keep scrolling the page until a tile has the focus.
onKeys(() => !lightbox.open && focusedTile(), {
  ArrowUp: () => move((tiles, index) => inNextRow(tiles, index, -1)),
  ArrowDown: () => move((tiles, index) => inNextRow(tiles, index, 1)),
});

onKeys(() => !lightbox.open && searchBox, {
  "/": () => {
    searchBox.focus();
    searchBox.select();
  },
  "?": () => location.assign("/help"),
});

onKeys(() => document.getElementById("new-tag"), {
  t: () => document.getElementById("new-tag").focus(),
});
