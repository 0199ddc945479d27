// The message that follows an action: a toast with its Undo button, or a refusal in the form.

const SHOWN_MS = 8000;

export const toast = document.getElementById("toast");
let timer;

export function say(message, canUndo = false) {
  document.getElementById("refusal")?.remove();
  toast.querySelector("p").textContent = message;
  toast.classList.remove("bad");
  toast.querySelector("button").hidden = !canUndo;
  toast.hidden = false;
  hideLater();
}

export function complain(error) {
  say(error.message);
  toast.classList.add("bad");
}

/** Say why a form was refused, where its template has put the field that names it. */
export function refuse(form, error) {
  const mark = form.isConnected && form.elements.form;
  if (!mark) return complain(error);
  document.getElementById("refusal")?.remove();
  const reason = { id: "refusal", className: "notice bad", role: "alert", textContent: error.message };
  mark.after(Object.assign(document.createElement("p"), reason));
}

function hideLater() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (toast.matches(":hover, :focus-within")) hideLater();
    else toast.hidden = true;
  }, SHOWN_MS);
}

document.addEventListener("reset", ({ target }) => target.querySelector("#refusal")?.remove());
if (toast) hideLater();
