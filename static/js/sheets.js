// Keeps a long gallery light. Each page of results stays a sheet of its own. A sheet far from
// the screen keeps its height while its tiles are parked outside the document, and a sheet's
// unfinished last row moves down to the next, so that no seam shows.

const REACH = "3000px";
const RESIZE_PAUSE_MS = 200;

const parked = new WeakMap();
const justifiedAt = new WeakMap();
const holder = (sheet) => parked.get(sheet) ?? sheet;

/** Every tile under `scope`, parked or not, in order. */
export function allTiles(scope) {
  return [...scope.querySelectorAll(".sheet")].flatMap((sheet) => [...holder(sheet).children]);
}

/** Without the folded frames of bursts. */
export function shownTiles(scope) {
  return allTiles(scope).filter((tile) => !tile.hidden);
}

export function addSheet(gallery, sheet) {
  const before = gallery.lastElementChild;
  gallery.append(sheet);
  justify(before);
  nearScreen.observe(before);
  nearScreen.observe(sheet);
}

/** Call after a sheet has gained tiles. */
export function rejustify(sheet) {
  justifiedAt.delete(sheet);
  justify(sheet);
}

function justify(sheet) {
  const next = sheet.nextElementSibling;
  if (!next || parked.has(sheet) || justifiedAt.get(sheet) === innerWidth) return;
  justifiedAt.set(sheet, innerWidth);
  const tiles = [...sheet.children];
  const tops = tiles.map((tile) => (tile.hidden ? -1 : tile.offsetTop));
  const lastRow = tiles.slice(tops.indexOf(Math.max(...tops)));
  const focused = document.activeElement;
  holder(next).prepend(...lastRow);
  if (!sheet.children.length) sheet.remove();
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  rejustify(next);
}

function park(sheet) {
  const tiles = new DocumentFragment();
  sheet.style.height = `${sheet.getBoundingClientRect().height}px`;
  tiles.append(...sheet.children);
  parked.set(sheet, tiles);
}

function restore(sheet) {
  sheet.append(parked.get(sheet));
  parked.delete(sheet);
  sheet.style.height = "";
  justify(sheet);
}

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target: sheet, isIntersecting } of entries) {
      if (isIntersecting && parked.has(sheet)) restore(sheet);
      else if (!isIntersecting && !parked.has(sheet)) park(sheet);
    }
  },
  { rootMargin: REACH },
);

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  const sheets = document.querySelectorAll(".sheet");
  resizing = setTimeout(() => sheets.forEach(justify), RESIZE_PAUSE_MS);
});
