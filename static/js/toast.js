// The message that follows an action, with its Undo button.

const SHOWN_MS = 8000;

export const toast = document.getElementById("toast");
let timer;

export function say(message, edit = null) {
  const undo = toast.querySelector("button");
  toast.querySelector("p").textContent = message;
  toast.classList.remove("bad");
  undo.value = edit ?? "";
  undo.hidden = edit === null;
  toast.hidden = false;
  hideLater();
}

export function complain(error) {
  say(error.message);
  toast.classList.add("bad");
}

function hideLater() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (toast.matches(":hover, :focus-within")) hideLater();
    else toast.hidden = true;
  }, SHOWN_MS);
}

if (toast) hideLater();
