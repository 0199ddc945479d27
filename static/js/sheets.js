// Keeps a long gallery light. Each page of results is a sheet, or one under each heading. A
// sheet far from the screen keeps its height while its tiles are parked outside the document, and
// a sheet's unfinished last row moves down to the next, so that no seam shows.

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

/** The first of these elements that reaches below the header. */
export function firstInView(selector) {
  const edge = Math.max(0, document.querySelector(".masthead").getBoundingClientRect().bottom);
  const below = (element) => element.getBoundingClientRect().bottom > edge;
  return [...document.querySelectorAll(selector)].find(below);
}

/** Scroll so that the element is this far from the top of the window. */
export function keepInPlace(element, top) {
  scrollBy(0, element.getBoundingClientRect().top - top);
}

/** Move another page's sheets and headings to the gallery's end, or to its start. */
export function extend(gallery, fresh, atEnd) {
  for (const sheet of fresh.querySelectorAll(".sheet")) if (!sheet.children.length) sheet.remove();
  const [earlier, later] = atEnd ? [gallery, fresh] : [fresh, gallery];
  const seam = earlier.lastElementChild;
  dropRepeatedHeadings(earlier, later);
  gallery[atEnd ? "append" : "prepend"](...fresh.children);
  if (seam?.matches(".sheet")) justify(seam);
  for (const sheet of gallery.querySelectorAll(".sheet")) nearScreen.observe(sheet);
}

/** Every page starts with its headings, though the page before may have had them. */
function dropRepeatedHeadings(earlier, later) {
  const [last, first] = [shownTiles(earlier).at(-1), shownTiles(later)[0]];
  if (last?.matches("[data-alike]")) later.querySelector(".heading")?.remove();
  if (!last?.dataset.heading || last.dataset.heading !== first?.dataset.heading) return;
  later.querySelector(".heading").remove();
  if (last.dataset.label === first.dataset.label) first.querySelector(".day")?.remove();
  if (last.dataset.month === first.dataset.month) first.removeAttribute("id");
}

/** Call after a sheet has gained tiles. */
export function rejustify(sheet) {
  justifiedAt.delete(sheet);
  justify(sheet);
}

function justify(sheet) {
  const next = sheet.nextElementSibling;
  if (!next?.matches(".sheet") || parked.has(sheet) || justifiedAt.get(sheet) === innerWidth) return;
  justifiedAt.set(sheet, innerWidth);
  const tiles = [...sheet.children];
  const lastRow = tiles.slice(tiles.findLastIndex(startsRow));
  const focused = document.activeElement;
  holder(next).prepend(...lastRow);
  if (!sheet.children.length) sheet.remove();
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  rejustify(next);
}

const startsRow = (tile) => !tile.hidden && tile.offsetLeft === tile.parentElement.offsetLeft;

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
