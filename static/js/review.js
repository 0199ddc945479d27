// Answering by keyboard. The questions on show stay where they are, so that none moves under
// the pointer. "Up next" is re-ranked after each answer, and follows when these are done.

import { on, onKeys } from "./events.js";
import { focusedTile, focusTile } from "./navigation.js";
import { call, fetchPage, refresh, swap } from "./server.js";
import { complain } from "./toast.js";

const LEARNING_PAUSE_MS = 3000; // Longer than the server waits for further edits.

const lightbox = document.getElementById("lightbox");
const questions = () => [...document.querySelectorAll(".questions .tile")];
const unanswered = () => questions().filter((tile) => !tile.dataset.state);

function answer(word) {
  const tile = focusedTile()?.closest(".questions .tile") ?? unanswered()[0];
  tile?.querySelector(`[data-answer=${word}]`).click();
}

function updateRest() {
  const rest = unanswered().map((tile) => tile.dataset.photo);
  for (const button of document.querySelectorAll(".answer-all [name=photo]")) {
    button.value = rest.join(",");
    button.disabled = !rest.length;
  }
}

async function showNextQuestions() {
  const page = await fetchPage(document.getElementById("review").dataset.address);
  if (lightbox.open) return;
  swap(document.getElementById("review"), page);
  focusTile(unanswered()[0]);
}

function moveOnWhenDone() {
  const saved = questions().every((tile) => tile.dataset.edit);
  if (saved && !lightbox.open) showNextQuestions().catch(complain);
}

let learning;

/** Answers are learnt from behind the page, and only then change how many photos have the tag. */
function refreshOnceLearnt() {
  clearTimeout(learning);
  learning = setTimeout(() => {
    call("/api/progress")
      .then(({ running }) => (running ? refreshOnceLearnt() : refresh()))
      .catch(complain);
  }, LEARNING_PAUSE_MS);
}

if (document.getElementById("review")) {
  // The tile is marked before the server answers, so that the next key never has to wait.
  on("click", ".questions [data-answer]", (button, event) => {
    if (event.defaultPrevented) return;
    const tile = button.closest(".tile");
    tile.dataset.state = button.dataset.answer === "yes" ? "user" : "rejected";
    updateRest();
    const later = questions().slice(questions().indexOf(tile));
    focusTile(later.find((other) => !other.dataset.state) ?? unanswered()[0]);
  });

  document.addEventListener("edited", () => {
    updateRest();
    moveOnWhenDone();
    refreshOnceLearnt();
  });
  lightbox.addEventListener("close", moveOnWhenDone);

  document.addEventListener("refused", () => {
    for (const tile of questions()) if (!tile.dataset.edit) delete tile.dataset.state;
    updateRest();
  });

  document.addEventListener("undone", () => {
    const before = document.querySelector(".answer-all [name=photo]")?.value.split(",") ?? [];
    const reopened = unanswered().find((tile) => !before.includes(tile.dataset.photo));
    updateRest();
    if (reopened) focusTile(reopened);
    else showNextQuestions().catch(complain);
    refreshOnceLearnt();
  });

  onKeys(() => !lightbox.open && questions().length, {
    y: () => answer("yes"),
    n: () => answer("no"),
    s: () => document.getElementById("skip").click(),
  });

  // Scrolling to it would hide the heading, and any stretch of photos that is asked about first.
  unanswered()[0]?.querySelector(".picture").focus({ preventScroll: true });
  refreshOnceLearnt();
}
