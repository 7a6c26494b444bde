// What the keyboard has in common across the views.

// The key in lower case, unless it belongs to a text field or to the browser.
export function plainKey(event) {
  const isTyping = event.target.matches("textarea, input, select");
  return isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat ? "" : event.key.toLowerCase();
}

export const isCommand = (event, key) => (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === key;

// The items are one stop for Tab, and the arrows move among them. `beside` may say where a key leads.
export function roving(items, first = items[0], beside = () => undefined) {
  items.forEach((item, place) => {
    item.tabIndex = item === first ? 0 : -1;
    item.addEventListener("keydown", (event) => {
      const usual = { ArrowLeft: place - 1, ArrowRight: place + 1, ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: items.length - 1 };
      if (event.altKey || !(event.key in usual)) return;
      event.preventDefault();
      const next = beside(item, event.key) ?? items[usual[event.key]] ?? item;
      for (const each of items) each.tabIndex = each === next ? 0 : -1;
      next.focus();
    });
  });
}
