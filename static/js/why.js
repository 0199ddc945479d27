// Opens "Why this tag" inside the photo's panel instead of on a page of its own.

import { on, onPlainClick } from "./events.js";
import { fetchPage } from "./server.js";
import { complain } from "./toast.js";

onPlainClick("a[data-why]", async (link) => {
  try {
    const why = (await fetchPage(link.href)).getElementById("why");
    if (!link.isConnected) return;
    document.getElementById("why")?.remove();
    link.closest("section").append(why);
    why.focus();
  } catch (error) {
    complain(error);
  }
});

on("click", "#why [data-dismiss]", (button) => {
  button.closest("#photo-tags").focus({ preventScroll: true });
  button.closest("#why").remove();
});
