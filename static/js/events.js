// Listeners sit on the document, so they outlive the parts of a page that get replaced.

/** Call `handler(element, event)` for events on or inside elements that match `selector`. */
export function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handler(element, event);
  });
}

/** Handle plain clicks in the page, and leave those that open a tab or a window alone. */
export function onPlainClick(selector, handler) {
  on("click", selector, (element, event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    handler(element);
  });
}

/** Bind keys to handlers while `applies()` and nobody is typing. */
export function onKeys(applies, handlers) {
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=checkbox]), select, textarea");
    if (typing || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (!Object.hasOwn(handlers, event.key) || !applies()) return;
    event.preventDefault();
    handlers[event.key](event);
  });
}

export function announce(type, detail) {
  document.dispatchEvent(new CustomEvent(type, { detail }));
}
